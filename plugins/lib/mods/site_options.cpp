#include "lib/mods/site_options.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <variant>

#include "ccsflow/table.hpp"
#include "lib/base/text_file.hpp"

namespace ccsflow::bio {
namespace {

struct SiteOption {
  Parameter declared;
  std::variant<std::string SiteOptions::*, std::int64_t SiteOptions::*, double SiteOptions::*,
               bool SiteOptions::*>
      member;
};

const std::vector<SiteOption>& all_site_options() {
  using O = SiteOptions;
  static const std::vector<SiteOption> options = {
      {text("rules", "ccsflow",
            "ccsmeth counts as ccsmeth does: every CpG of any read, reads of any accuracy, no "
            "5hmC, and no filter for nanopore calls",
            "ccsflow|ccsmeth"),
       &O::rules},
      {text("platform", "auto",
            "What sequenced the reads; auto tells from the header and their names",
            "auto|hifi|nanopore"),
       &O::platform},
      {text("bare_mm", "auto", "What a C+m with neither ? nor . says of the CpGs that it skips",
            "auto|no_call|unmethylated"),
       &O::bare_mm},
      {integer("mapq", "1", "The minimum mapping quality", "0", "255"), &O::mapq},
      {number("identity", "0", "The minimum share of an alignment's columns that match", "0", "1"),
       &O::identity},
      {flag("no_supplementary",
            "Leave out supplementary alignments, as is done anyway for a nanopore basecaller's "
            "calls"),
       &O::no_supplementary},
      {integer("base_clip", "0", "Leave out this many aligned bases at each end of a read", "0",
               "1000000"),
       &O::base_clip},
      {number("prob_cf", "0",
              "Calls with |2p - 1| below this fail; 0.76 for the calls of nanopore.call", "0", "1"),
       &O::prob_cf},
      {flag("no_amb_cov", "Leave those calls out of the coverage too"), &O::no_amb_cov},
      {number("filter_threshold", "0",
              "Calls whose likeliest state is less likely than this fail; for a nanopore "
              "basecaller's calls it is set so that a tenth do",
              "0", "1"),
       &O::filter_threshold},
      {flag("no_filtering", "Set neither of those filters for nanopore calls"), &O::no_filtering},
      {flag("no_comb", "Keep the two strands of a CpG apart"), &O::no_comb},
      {flag("refsites_only", "Only CpGs of the reference"), &O::refsites_only},
      {flag("refsites_all", "The same, counting a read with no call there as unmethylated"),
       &O::refsites_all},
      {flag("no_hap", "Ignore haplotype tags"), &O::no_hap},
      {text("hap_tag", "HP", "The tag that holds the haplotype"), &O::hap_tag},
      {text("contigs", "", "Only these contigs, separated by commas"), &O::contigs},
      {number("fraction", "1", "Use a random share of the reads", "0", "1"), &O::fraction},
      {integer("seed", "1", "Equal seeds give equal shares", "0", "1000000000"), &O::seed}};
  return options;
}

std::vector<std::string> words_of(const std::string& text, char delimiter) {
  std::vector<std::string> words;
  for (const TableLine& line : split_table(text, delimiter, "the options")) {
    std::ranges::copy(line.cells, std::back_inserter(words));
  }
  return words;
}

// These return false for text that the parameter does not allow.
bool convert(const std::string& text, const Parameter& declared, std::string& value) {
  value = text;
  return !declared.choices || std::ranges::count(words_of(declared.choices, '|'), text) > 0;
}

bool convert(const std::string& text, const Parameter& declared, double& value) {
  value = parse_number<double>(text).value_or(NAN);
  return value >= std::stod(declared.minimum) && value <= std::stod(declared.maximum);
}

bool convert(const std::string& text, const Parameter& declared, std::int64_t& value) {
  double number = 0;
  if (!convert(text, declared, number) || number != std::round(number)) return false;
  value = std::llround(number);
  return true;
}

bool convert(const std::string& text, const Parameter& /*declared*/, bool& value) {
  value = text == "true";
  return value || text == "false";
}

void set_option(SiteOptions& options, const SiteOption& option, const std::string& text) {
  const auto assign = [&](auto member) { return convert(text, option.declared, options.*member); };
  if (!std::visit(assign, option.member)) {
    throw Refusal(
        fmt::format("the counting option --{} cannot be '{}'", option.declared.name, text));
  }
}

const SiteOption& find_option(const std::string& word) {
  std::string known;
  for (const SiteOption& option : all_site_options()) {
    if (word == std::string("--") + option.declared.name) return option;
    known += std::string(" --") + option.declared.name;
  }
  throw Refusal(fmt::format("counting has no option '{}'; it has{}", word, known));
}

SiteOptions with_command_line(SiteOptions options, const std::string& command_line) {
  const std::vector<std::string> words = words_of(command_line, ' ');
  for (auto word = words.begin(); word != words.end(); ++word) {
    const std::size_t equals = word->find('=');
    const SiteOption& option = find_option(word->substr(0, equals));
    options.named.insert(option.declared.name);
    if (equals != std::string::npos) {
      set_option(options, option, word->substr(equals + 1));
    } else if (option.declared.type == CCSFLOW_BOOLEAN) {
      set_option(options, option, "true");
    } else if (++word != words.end()) {
      set_option(options, option, *word);
    } else {
      throw Refusal(fmt::format("the counting option --{} needs a value", option.declared.name));
    }
  }
  if (options.hap_tag.size() != 2) {
    throw Refusal("the counting option --hap_tag must be a tag of two letters");
  }
  options.refsites_only = options.refsites_only || options.refsites_all;
  return options;
}

}  // namespace

std::set<std::string> SiteOptions::chosen_contigs() const {
  const std::vector<std::string> names = words_of(contigs, ',');
  return {names.begin(), names.end()};
}

bool in_subsample(std::uint64_t molecule, double fraction, std::int64_t seed) {
  if (fraction >= 1) return true;
  const std::uint64_t draw =
      XXH3_64bits_withSeed(&molecule, sizeof molecule, static_cast<std::uint64_t>(seed));
  return std::ldexp(static_cast<double>(draw), -64) < fraction;
}

std::vector<Parameter> site_parameters(const char* rules) {
  std::vector<Parameter> parameters;
  for (const SiteOption& option : all_site_options()) parameters.push_back(option.declared);
  parameters.front().default_value = rules;
  parameters.push_back(kSiteOptionsParameter);
  return parameters;
}

SiteOptions parse_site_options(const std::string& command_line) {
  SiteOptions options;
  for (const SiteOption& option : all_site_options()) {
    set_option(options, option, option.declared.default_value);
  }
  return with_command_line(std::move(options), command_line);
}

SiteOptions site_options_of(const Context& context) {
  SiteOptions options;
  for (const SiteOption& option : all_site_options()) {
    const std::string text = context.text(option.declared.name);
    set_option(options, option, text);
    if (text != option.declared.default_value) options.named.insert(option.declared.name);
  }
  return with_command_line(std::move(options), context.text(kSiteOptionsParameter.name));
}

}  // namespace ccsflow::bio
