#include "lib/mods/site_options.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

#include "ccsflow/table.hpp"
#include "lib/base/text_file.hpp"

namespace ccsflow::bio {
namespace {

std::vector<std::string> words_of(const std::string& text, char delimiter) {
  std::vector<std::string> words;
  for (const TableLine& line : split_table(text, delimiter, "the options")) {
    std::ranges::copy(line.cells, std::back_inserter(words));
  }
  return words;
}

void apply_command_line(std::map<std::string, std::string>& values,
                        const std::string& command_line) {
  const std::vector<std::string> words = words_of(command_line, ' ');
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::size_t equals = words[i].find('=');
    const auto parameter =
        std::ranges::find(site_parameters(), words[i].substr(0, equals),
                          [](const Parameter& known) { return std::string("--") + known.name; });
    if (parameter == site_parameters().end()) {
      std::string known;
      for (const Parameter& other : site_parameters()) known += std::string(" --") + other.name;
      throw Refusal(fmt::format("call_freq has no option '{}'; it has{}", words[i], known));
    }
    const bool takes_next = equals == std::string::npos && parameter->type != CCSFLOW_BOOLEAN;
    if (takes_next && i + 1 == words.size()) {
      throw Refusal(fmt::format("call_freq's option {} needs a value", words[i]));
    }
    values[parameter->name] = takes_next                    ? words[++i]
                              : equals == std::string::npos ? "true"
                                                            : words[i].substr(equals + 1);
  }
}

}  // namespace

bool SiteOptions::covers(const std::string& contig) const {
  return contigs.empty() || std::ranges::count(contigs, contig) > 0;
}

bool SiteOptions::draws(std::string_view read_name) const {
  return fraction >= 1 ||
         std::ldexp(
             static_cast<double>(XXH3_64bits_withSeed(read_name.data(), read_name.size(), seed)),
             -64) < fraction;
}

const std::vector<Parameter>& site_parameters() {
  static const std::vector<Parameter> parameters = {
      integer("mapq", "1", "The least mapping quality", "0", "255"),
      number("identity", "0", "The least share of an alignment's columns that match", "0", "1"),
      flag("no_supplementary", "Leave out supplementary alignments"),
      integer("base_clip", "0", "Leave out this many aligned bases at each end of a read", "0",
              "1000000"),
      number("prob_cf", "0", "In counts, leave out calls with |2p - 1| below this", "0", "1"),
      flag("no_amb_cov", "Leave those calls out of the coverage too"),
      flag("no_comb", "Keep the two strands of a CpG apart"),
      flag("refsites_only", "Only CpGs of the reference"),
      flag("refsites_all", "The same, counting a read with no call there as unmethylated"),
      flag("no_hap", "Ignore haplotype tags"),
      text("hap_tag", "HP", "The tag that holds the haplotype"),
      text("contigs", "", "Only these contigs, separated by commas"),
      number("fraction", "1", "Use a random share of the reads", "0", "1"),
      integer("seed", "1", "Equal seeds give equal shares", "0", "1000000000")};
  return parameters;
}

SiteOptions parse_site_options(std::map<std::string, std::string> values,
                               const std::string& command_line) {
  apply_command_line(values, command_line);
  for (const Parameter& parameter : site_parameters()) {
    const std::string& value =
        values.try_emplace(parameter.name, parameter.default_value).first->second;
    const double number = parse_number<double>(value).value_or(-1);
    const bool valid = parameter.type == CCSFLOW_BOOLEAN ? value == "true" || value == "false"
                       : parameter.maximum ? number >= 0 && number <= std::stod(parameter.maximum)
                                           : true;
    if (!valid) {
      throw Refusal(fmt::format("call_freq's option --{} cannot be '{}'", parameter.name, value));
    }
  }
  if (values["hap_tag"].size() != 2) {
    throw Refusal("call_freq's option --hap_tag must be a tag of two letters");
  }
  const auto flag = [&](const char* name) { return values[name] == "true"; };
  return {std::stoi(values["mapq"]),
          std::stod(values["identity"]),
          flag("no_supplementary"),
          std::stoi(values["base_clip"]),
          std::stod(values["prob_cf"]),
          flag("no_amb_cov"),
          flag("no_comb"),
          flag("refsites_only") || flag("refsites_all"),
          flag("refsites_all"),
          flag("no_hap"),
          values["hap_tag"],
          words_of(values["contigs"], ','),
          std::stod(values["fraction"]),
          std::stoull(values["seed"])};
}

}  // namespace ccsflow::bio
