#include "lib/mods/call_rules.hpp"

#include <numeric>

#include "ccsflow/table.hpp"
#include "lib/base/skip_counts.hpp"
#include "lib/hts/alignment.hpp"
#include "lib/hts/molecule.hpp"
#include "lib/hts/spot_checks.hpp"

namespace ccsflow::bio {
namespace {

/// What the headers and read names say of the producer.
struct Producer {
  bool pacbio = false;
  bool nanopore = false;
  bool drops_low_calls = false;  ///< Guppy and Megalodon
  bool own_hmm = false;
  std::set<std::string> own_callers;
  std::set<std::string> earlier_callers;

  void add(const Header& header) {
    for (const std::string& group : header_lines(header, "@RG")) {
      pacbio = pacbio || folded(header_field(group, "PL")) == "pacbio";
      nanopore = nanopore || folded(header_field(group, "PL")) == "ont";
    }
    for (const std::string& line : header_lines(header, "@PG")) {
      const std::string id = header_field(line, "ID");
      const std::string named = header_field(line, "PN");
      const std::string program = folded(named.empty() ? id : named);
      const bool for_pacbio = program == "jasmine" || program == "primrose" || program == "ccsmeth";
      const bool old = program.starts_with("guppy") || program == "megalodon";
      const bool for_nanopore = old || program == "dorado";
      if (for_pacbio || for_nanopore) {
        earlier_callers.insert(std::string(trim(program + " " + header_field(line, "VN"))));
      }
      const bool from_signal = id.starts_with("ccsflow.nanopore.call");
      if (from_signal || id.starts_with("ccsflow.ccsmeth.call")) {
        own_callers.insert(header_field(line, "DS"));
      }
      pacbio = pacbio || for_pacbio;
      nanopore = nanopore || for_nanopore || from_signal;
      drops_low_calls = drops_low_calls || old;
      own_hmm = own_hmm || (from_signal && !id.starts_with("ccsflow.nanopore.call_"));
    }
  }

  void add(std::string_view read_name) {
    const bool is_uuid = read_name.size() >= 36 &&
                         std::ranges::count(read_name.substr(0, 36), '-') == 4 &&
                         read_name[8] == '-';
    nanopore = nanopore || is_uuid;
    pacbio = pacbio || read_name.find("/ccs") != read_name.npos;
  }
};

/// What the sampled reads with a bare C+m list.
struct BareCalls {
  std::size_t reads = 0;
  std::size_t cpgs = 0;
  std::array<std::size_t, 256> listed{};  ///< at CpGs, by likelihood
};

/// Visits primary records from all over the files, until `visit` has returned `budget` in all.
void sample_records(const std::vector<fs::path>& bams, int places, std::size_t budget,
                    const std::function<std::size_t(const bam1_t&)>& visit) {
  const std::size_t at_each = budget / (static_cast<std::size_t>(places) * bams.size()) + 1;
  for (const fs::path& bam : bams) {
    std::size_t spent = 0;
    spot_check(bam, places, [&](const bam1_t& read, int place) {
      if (is_primary(read)) spent += visit(read);
      return spent < at_each * static_cast<std::size_t>(place + 1);
    });
  }
}

/// PacBio's callers list every CpG that they could call. Guppy and Megalodon leave out the calls
/// below a threshold, so that theirs stop short of zero.
std::optional<BareMeaning> meaning_of(const BareCalls& bare, const Producer& producer) {
  constexpr std::size_t kEnoughCalls = 100;
  constexpr std::size_t kGuppyFloor = 12;  // 5%
  const std::size_t listed = std::reduce(bare.listed.begin(), bare.listed.end());
  const auto floor = static_cast<std::size_t>(
      std::ranges::find_if(bare.listed, [](std::size_t n) { return n > 0; }) - bare.listed.begin());
  const bool complete = 100 * listed >= 98 * bare.cpgs;
  const bool reaches_zero = floor <= 1;
  if (producer.drops_low_calls && !reaches_zero) return BareMeaning::kUnmethylated;
  if (complete || reaches_zero) return BareMeaning::kNoCall;
  if (listed < kEnoughCalls) {
    return producer.pacbio ? std::optional(BareMeaning::kNoCall) : std::nullopt;
  }

  // A low floor is a threshold only if the calls crowd right down to it.
  const bool cut_off =
      floor >= kGuppyFloor || std::ranges::count(std::span(bare.listed).subspan(floor, 8), 0) <= 2;
  if (producer.pacbio) return cut_off ? std::nullopt : std::optional(BareMeaning::kNoCall);
  return cut_off ? std::optional(BareMeaning::kUnmethylated) : std::nullopt;
}

BareMeaning choose_bare_meaning(const std::vector<fs::path>& bams, const SiteOptions& options,
                                Producer& producer) {
  constexpr int kPlaces = 8;
  constexpr std::size_t kReads = 200;
  BareCalls bare;
  ReadCalls calls;
  sample_records(bams, kPlaces, kReads, [&](const bam1_t& read) -> std::size_t {
    producer.add(name_of(read));
    // As '.', calls for all contexts are not taken for misplaced ones.
    if (decode_calls(read, BareMeaning::kUnmethylated, calls) != CallState::kPresent ||
        !calls.bare) {
      return 1;
    }
    ++bare.reads;
    bare.cpgs += calls.cpgs.size();
    for (const CpgCall& call : calls.cpgs) {
      bare.listed.at(call.likelihood()) += call.methyl > 0 ? 1 : 0;
    }
    return 1;
  });
  if (options.bare_mm == "unmethylated") return BareMeaning::kUnmethylated;
  if (options.bare_mm == "no_call" || bare.reads == 0) return BareMeaning::kNoCall;
  if (const auto meaning = meaning_of(bare, producer)) return *meaning;
  if (options.as_ccsmeth()) return BareMeaning::kNoCall;
  reject(bams.front(),
         "its MM has a bare C+m that lists {} of {} sampled CpGs, and neither its header nor its "
         "calls tell whether the others are unmethylated or were not called. Say which with the "
         "counting option '--bare_mm unmethylated' or '--bare_mm no_call', in --cf_bonus_options",
         std::reduce(bare.listed.begin(), bare.listed.end()), bare.cpgs);
}

/// Single damaged records are left out. Where most are damaged, the rest cannot be trusted either.
void expect_calls_in_place(const fs::path& bam, BareMeaning bare) {
  constexpr int kPlaces = 8;
  constexpr std::size_t kReads = 100;
  constexpr std::size_t kMinDamaged = 3;
  SkipCounts damaged;
  std::size_t damaged_count = 0;
  std::size_t whole = 0;
  ReadCalls calls;
  sample_records({bam}, kPlaces, kReads, [&](const bam1_t& read) -> std::size_t {
    const CallState state = decode_calls(read, bare, calls);
    if (state == CallState::kPresent) {
      ++whole;
    } else if (state != CallState::kAbsent) {
      damaged.add(describe(state));
      ++damaged_count;
    }
    return 1;
  });
  if (damaged_count >= kMinDamaged && damaged_count > whole) {
    reject(
        bam,
        "its calls no longer fit its reads, as after trimming with a tool that ignores MM (of {} "
        "sampled reads, {}). Use the untrimmed reads, or trim with a tool that mends MM and ML",
        damaged_count + whole, damaged.summary());
  }
}

/// modkit's rule: the least confident tenth of the aligned calls fail. Like modkit, this takes a
/// sample of a large file.
double tenth_percentile(const std::vector<fs::path>& bams, const CallRules& rules) {
  constexpr int kPlaces = 256;
  constexpr std::size_t kCalls = 1'000'000;
  constexpr std::size_t kMinCost =
      20;  // of a record, so that reads without calls end the search too
  std::array<std::size_t, kCertain + 1> confidences{};
  ReadCalls calls;
  sample_records(bams, kPlaces, kCalls, [&](const bam1_t& read) {
    if (is_duplex_parent(read) || decode_calls(read, rules.bare, calls) != CallState::kPresent) {
      return kMinCost;
    }
    const std::vector<Block> blocks = blocks_of(read);
    auto block = blocks.begin();
    for (const CpgCall& call : calls.cpgs) {
      while (block != blocks.end() && block->query + block->length <= call.position) ++block;
      if (block != blocks.end() && block->query <= call.position) {
        ++confidences.at(static_cast<std::size_t>(call.confidence()));
      }
    }
    return std::max(kMinCost, calls.cpgs.size());
  });
  const std::size_t failing = std::reduce(confidences.begin(), confidences.end()) / 10;
  std::size_t up_to_here = 0;
  for (std::size_t confidence = 0; confidence < confidences.size(); ++confidence) {
    up_to_here += confidences[confidence];
    if (up_to_here > failing) return static_cast<double>(confidence) / kCertain;
  }
  return 0;
}

}  // namespace

CallRules choose_rules(const std::vector<fs::path>& bams, SiteOptions given) {
  Producer producer;
  for (const fs::path& bam : bams) producer.add(BamReader(bam).header());
  CallRules rules{.options = std::move(given)};
  SiteOptions& options = rules.options;
  rules.bare = choose_bare_meaning(bams, options, producer);
  for (const fs::path& bam : bams) expect_calls_in_place(bam, rules.bare);
  rules.nanopore = options.platform == "auto" ? producer.nanopore && !producer.pacbio
                                              : options.platform == "nanopore";
  rules.three_way = !options.as_ccsmeth() && producer.own_callers.empty();
  rules.callers = producer.own_callers.empty() ? producer.earlier_callers : producer.own_callers;
  if (!rules.nanopore || options.as_ccsmeth()) return rules;

  const auto is_open = [&](const char* name) { return !options.named.contains(name); };
  if (producer.own_hmm) {
    // A log-likelihood ratio within 2 of zero, nanopolish's limit, pulls frequencies to the middle.
    constexpr double kHmmCutoff = 0.76;
    if (is_open("prob_cf") && !options.no_filtering) options.prob_cf = kHmmCutoff;
    if (is_open("no_amb_cov")) options.no_amb_cov = true;
    return rules;
  }
  // As in modkit. A pore often reads a molecule's second strand too, which then aligns as a
  // supplementary record over the first.
  if (is_open("no_supplementary")) options.no_supplementary = true;
  if (is_open("filter_threshold") && !options.no_filtering) {
    options.filter_threshold = tenth_percentile(bams, rules);
  }
  return rules;
}

std::string CallRules::describe() const {
  std::vector<std::string> sentences;
  if (options.as_ccsmeth()) sentences.emplace_back("Calls were counted by ccsmeth's rules.");
  if (bare == BareMeaning::kUnmethylated) {
    sentences.emplace_back("CpGs that a bare C+m skips were read as unmethylated.");
  }
  if (options.filter_threshold > 0) {
    sentences.push_back(
        fmt::format("Calls whose likeliest state had a probability under {:.3f} failed.",
                    options.filter_threshold));
  }
  if (options.prob_cf > 0) {
    sentences.push_back(fmt::format("Calls between {:.0f}% and {:.0f}% failed.",
                                    50 * (1 - options.prob_cf), 50 * (1 + options.prob_cf)));
  }
  return fmt::to_string(fmt::join(sentences, " "));
}

}  // namespace ccsflow::bio
