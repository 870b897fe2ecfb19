#include <algorithm>
#include <cmath>

#include "ccsflow/table.hpp"
#include "imprinting/stages.hpp"
#include "lib/genome/intervals.hpp"
#include "lib/genome/reference.hpp"
#include "lib/tables/heading_table.hpp"

namespace ccsflow::imprinting {
namespace {

using namespace bio;

/// Votes on whether haplotype 1 of a phase set is the father's.
struct Evidence {
  std::int64_t paternal = 0;
  std::int64_t maternal = 0;
  double log_odds = 0;

  void add(bool says_paternal, std::int64_t count, double error) {
    (says_paternal ? paternal : maternal) += count;
    log_odds +=
        (says_paternal ? 1 : -1) * static_cast<double>(count) * std::log((1 - error) / error);
  }
  double agreement() const {
    return static_cast<double>(std::max(paternal, maternal)) /
           static_cast<double>(paternal + maternal);
  }
  /// Nothing without votes, or if under `least_agreement` of them agree.
  std::optional<bool> verdict(double least_agreement) const {
    return agreement() >= least_agreement ? std::optional(paternal > maternal) : std::nullopt;
  }
  /// Votes that disagree may mean a switch error, beyond which the label is wrong.
  double confidence() const {
    return std::min({1 / (1 + std::exp(-std::abs(log_odds))), agreement(), 0.999});
  }
};

struct PhaseSet {
  std::string contig;
  std::int64_t start;
  std::int64_t end;
  Evidence snvs{};
  Evidence intervals{};
};

class PhaseSets {
 public:
  using Key = std::pair<std::string, std::int64_t>;

  PhaseSet& extend(const std::string& contig, std::int64_t name, std::int64_t start,
                   std::int64_t end) {
    PhaseSet& set = find(contig, name, start, end);
    set.start = std::min(set.start, start);
    set.end = std::max(set.end, end);
    return set;
  }
  PhaseSet& find(const std::string& contig, std::int64_t name, std::int64_t start,
                 std::int64_t end) {
    return sets_.try_emplace(Key(without_chr(contig), name), PhaseSet{contig, start, end})
        .first->second;
  }
  const std::map<Key, PhaseSet>& all() const { return sets_; }

 private:
  std::map<Key, PhaseSet> sets_;
};

/// Returns whether the sample has any.
bool add_snvs(PhaseSets& sets, const HeadingTable& votes, const std::string& sample) {
  constexpr double kGenotypeError = 0.02;
  bool any = false;
  for (const auto& row : votes.rows()) {
    if (votes.text(row, "sample") != sample) continue;
    any = true;
    Evidence& snvs = sets.extend(votes.text(row, "chrom"), votes.integer(row, "phase_set"),
                                 votes.integer(row, "start"), votes.integer(row, "end"))
                         .snvs;
    snvs.add(true, votes.integer(row, "hp1_paternal"), kGenotypeError);
    snvs.add(false, votes.integer(row, "hp1_maternal"), kGenotypeError);
  }
  return any;
}

void add_intervals(PhaseSets& sets, const HeadingTable& table) {
  for (const auto& row : table.rows()) {
    const std::string origin = folded(table.text(row, "origin"));
    if (table.text(row, "status") != kAlleleSpecific ||
        (origin != "paternal" && origin != "maternal")) {
      continue;
    }
    const bool first = table.number(row, "hp1_methylation") > table.number(row, "hp2_methylation");
    // Either the list is wrong about this interval, or the difference is chance.
    const double error =
        (table.text(row, "class") == kWellCharacterized ? 0.01 : 0.1) + table.number(row, "p") / 2;
    sets.find(table.text(row, "chrom"), table.integer(row, "phase_set"),
              table.integer(row, "start"), table.integer(row, "end"))
        .intervals.add(first == (origin == "paternal"), 1, error);
  }
}

void origin(const Context& context) {
  constexpr double kLeastSnvAgreement = 0.9;
  PhaseSets sets;
  if (const auto bed = context.optional_input("phase_sets")) {
    for (const Interval& set : read_intervals(*bed)) {
      const auto name = parse_number<std::int64_t>(set.name);
      if (!name) reject(*bed, "'{}' is not a phase set", set.name);
      sets.extend(set.contig, *name, set.start, set.end);
    }
  }
  const auto votes = context.optional_input("votes");
  const bool by_pedigree = votes && add_snvs(sets, HeadingTable(*votes), context.text("sample"));
  if (const auto table = context.optional_input("table")) add_intervals(sets, HeadingTable(*table));

  TextWriter out(context.output("origin"));
  out.write(
      "chrom\tstart\tend\tphase_set\thp1\thp2\tconfidence\tbasis\tsnvs_hp1_paternal\t"
      "snvs_hp1_maternal\tintervals_hp1_paternal\tintervals_hp1_maternal\timprinting_agrees\n");
  std::uint64_t labelled = 0;
  std::uint64_t disagreeing = 0;
  for (const auto& [key, set] : sets.all()) {
    const Evidence& used = by_pedigree ? set.snvs : set.intervals;
    const std::optional<bool> paternal = used.verdict(by_pedigree ? kLeastSnvAgreement : 1);
    out.print("{}\t{}\t{}\t{}\t", set.contig, set.start, set.end, key.second);
    if (paternal) {
      ++labelled;
      out.print("{}\t{:.3f}\t{}\t", *paternal ? "paternal\tmaternal" : "maternal\tpaternal",
                used.confidence(), by_pedigree ? "pedigree" : "imprinting");
    } else {
      out.print(".\t.\tNA\t{}\t", used.paternal + used.maternal > 0 ? "conflict" : "no_evidence");
    }
    const char* agrees = "NA";
    if (by_pedigree && paternal && set.intervals.paternal + set.intervals.maternal > 0) {
      const std::optional<bool> imprinted = set.intervals.verdict(1);
      agrees = !imprinted ? "partly" : imprinted == paternal ? "yes" : "no";
      disagreeing += imprinted && imprinted != paternal ? 1 : 0;
    }
    out.print("{}\t{}\t{}\t{}\t{}\n", set.snvs.paternal, set.snvs.maternal, set.intervals.paternal,
              set.intervals.maternal, agrees);
  }
  out.close();
  context.metric("labelled phase sets", labelled);
  if (disagreeing > 0) {
    context.note(fmt::format("imprinting contradicts the pedigree in {} of {} labelled phase sets",
                             disagreeing, labelled));
  }
}

}  // namespace

Stage origin_stage() {
  return {.name = "origin",
          .help = "Label each phase set's haplotypes maternal or paternal",
          .inputs = {optional_file("table", "The table from the stage 'report'"),
                     optional_file("votes", "The table from 'inherit', which then decides"),
                     optional_file("phase_sets", "call_freq's list, to give every set a row")},
          .parameters = {text("sample", "", "The child's name in 'votes'")},
          .outputs = {{"origin", "parent_of_origin.tsv", "One row for each phase set"}},
          .run = origin};
}

}  // namespace ccsflow::imprinting
