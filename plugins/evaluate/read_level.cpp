#include <algorithm>

#include "evaluate/frequencies.hpp"
#include "evaluate/stages.hpp"
#include "evaluate/strata.hpp"
#include "lib/mods/placed_calls.hpp"
#include "lib/stage/interfaces.hpp"
#include "lib/stats/statistics.hpp"

namespace ccsflow::evaluate {
namespace {

using namespace bio;

constexpr std::array<std::uint32_t, 3> kDepths = {1, 5, 10};

/// The figures of one stratum.
struct Totals {
  std::array<std::array<double, 2>, 256> calls{};  ///< by likelihood, and by the truth
  std::uint64_t cpgs = 0;
  std::array<std::uint64_t, kDepths.size()> covered{};
  std::array<std::uint64_t, kDepths.size()> phased{};
};

struct Cpg {
  std::uint32_t position;
  std::int8_t truth = -1;  ///< 0 or 1 at a high-confidence site
  Strata::Members strata{};
  std::array<std::uint32_t, 3> depths{};  ///< untagged, and by haplotype
};

class ReadEvaluation {
 public:
  explicit ReadEvaluation(const Context& context)
      : context_(context),
        walk_(context),
        truth_(Frequencies::truth_of(context, walk_.reference())),
        strata_(context),
        totals_(strata_.names().size()) {
    std::map<std::string, bool> seen;
    while (walk_.next_contig()) {
      seen[walk_.contig()] = true;
      std::vector<Cpg> cpgs = cpgs_of(walk_.contig());
      while (const Record record = walk_.next_record()) {
        if (const PlacedRead* read = walk_.place(*record)) add_read(*read, cpgs);
      }
      add_cpgs(cpgs);
    }
    for (int contig = 0; contig < walk_.reference().contig_count(); ++contig) {
      const std::string name = walk_.reference().contig_name(contig);
      if (!seen[name]) add_cpgs(cpgs_of(name));
    }
  }

  void write_read_level() const {
    TextWriter out(context_.output("read_level"));
    out.write(
        "region\tfilter\tmethylated_calls\tunmethylated_calls\tkept\taccuracy\tsensitivity\t"
        "specificity\tauc\n");
    for (std::size_t stratum = 0; stratum < totals_.size(); ++stratum) {
      for (const double cutoff : {0.0, context_.number("ambiguity")}) {
        write_row(out, stratum, cutoff);
      }
    }
    out.close();
  }

  void write_cpgs() const {
    TextWriter out(context_.output("cpgs"));
    out.write("region\tcpgs\tmin_coverage\tcovered\tphased\n");
    for (std::size_t stratum = 0; stratum < totals_.size(); ++stratum) {
      const Totals& totals = totals_[stratum];
      for (std::size_t i = 0; i < kDepths.size(); ++i) {
        out.print("{}\t{}\t{}\t{}\t{}\n", strata_.names()[stratum], totals.cpgs, kDepths.at(i),
                  totals.covered.at(i), totals.phased.at(i));
      }
    }
    out.close();
  }

  void write_subsamples() const {
    if (totals_[0].covered[0] == 0) reject(walk_.path(), "no read has a 5mC call at a CpG");
    const double depth = calls_ / static_cast<double>(totals_[0].covered[0]);
    TextWriter out(context_.output("subsamples"));
    out.write("mode\tcoverage\tfraction\tseed\n");
    for (const std::string_view mode : {"count", "aggregate"}) {
      for (const int coverage : {5, 10, 15, 20, 30, 50}) {
        for (int seed = 1; coverage < 0.9 * depth && seed <= context_.integer("repeats"); ++seed) {
          out.print("{}\t{}\t{:.6f}\t{}\n", mode, coverage, coverage / depth, seed);
        }
      }
      out.print("{}\t{:.1f}\t1\t1\n", mode, depth);
      if (context_.text("mode") == mode) break;
    }
    out.close();
  }

 private:
  std::vector<Cpg> cpgs_of(const std::string& contig) {
    const std::string bases = walk_.reference().bases(contig);
    const std::span<const Frequency> truth = truth_.on(contig);
    const std::int64_t least = context_.integer("min_coverage");
    std::vector<Cpg> cpgs;
    auto site = truth.begin();
    for (std::size_t c = bases.find("CG"); c != bases.npos; c = bases.find("CG", c + 2)) {
      const auto position = static_cast<std::uint32_t>(c);
      Cpg& cpg = cpgs.emplace_back(Cpg{position, -1, strata_.at(contig, position)});
      if (site == truth.end() || site->position != position) continue;
      if (site->total >= least && (site->level == 0 || site->level == 1)) {
        cpg.truth = site->level == 1 ? 1 : 0;
      }
      ++site;
    }
    return cpgs;
  }

  void add_read(const PlacedRead& read, std::vector<Cpg>& cpgs) {
    if (read.calls.empty()) return;
    auto cpg = std::ranges::lower_bound(cpgs, read.calls[0].position, {}, &Cpg::position);
    for (const PlacedCall& call : read.calls) {
      while (cpg != cpgs.end() && cpg->position < call.position) ++cpg;
      if (cpg == cpgs.end()) return;
      if (cpg->position != call.position) continue;
      ++cpg->depths.at(read.haplotype);
      for (std::size_t stratum = 0; cpg->truth >= 0 && stratum < totals_.size(); ++stratum) {
        if (cpg->strata[stratum]) {
          ++totals_[stratum].calls[call.likelihood][cpg->truth == 1 ? 1 : 0];
        }
      }
    }
  }

  void add_cpgs(const std::vector<Cpg>& cpgs) {
    for (const auto& [position, truth, strata, depths] : cpgs) {
      const std::uint32_t depth = depths[0] + depths[1] + depths[2];
      calls_ += depth;
      for (std::size_t stratum = 0; stratum < totals_.size(); ++stratum) {
        if (!strata[stratum]) continue;
        Totals& totals = totals_[stratum];
        ++totals.cpgs;
        for (std::size_t i = 0; i < kDepths.size(); ++i) {
          totals.covered[i] += depth >= kDepths[i] ? 1 : 0;
          totals.phased[i] += std::min(depths[1], depths[2]) >= kDepths[i] ? 1 : 0;
        }
      }
    }
  }

  void write_row(TextWriter& out, std::size_t stratum, double cutoff) const {
    ScoreCounts kept;
    std::array<double, 2> counts{};
    std::array<double, 2> right{};
    double all = 0;
    for (std::size_t value = 0; value < 256; ++value) {
      const PlacedCall call{0, static_cast<std::uint8_t>(value)};
      const std::array<double, 2>& here = totals_[stratum].calls[value];
      all += here[0] + here[1];
      if (!is_clear(call.likelihood, cutoff)) continue;
      kept[call.likelihood] = here;
      counts = {counts[0] + here[0], counts[1] + here[1]};
      const std::size_t said = call.methylated() ? 1 : 0;
      right[said] += here[said];
    }
    const double sensitivity = right[1] / counts[1];
    const double specificity = right[0] / counts[0];
    out.print("{}\t{}\t{:.0f}\t{:.0f}\t{}\t{}\t{}\t{}\t{}\n", strata_.names()[stratum], cutoff,
              counts[1], counts[0], decimal((counts[0] + counts[1]) / all),
              decimal((sensitivity + specificity) / 2), decimal(sensitivity), decimal(specificity),
              decimal(area_under_curve(kept)));
  }

  const Context& context_;
  CallWalk walk_;
  Frequencies truth_;
  Strata strata_;
  std::vector<Totals> totals_;
  double calls_ = 0;
};

void evaluate_reads(const Context& context) {
  const ReadEvaluation evaluation(context);
  evaluation.write_read_level();
  evaluation.write_cpgs();
  evaluation.write_subsamples();
}

}  // namespace

Stage reads_stage() {
  return {
      .name = "reads",
      .help = "Score single calls at the sites that the truth has fully methylated or unmethylated",
      .inputs = {kSortedReadsInput, kReferenceInput, kTruthInput, kRegionsInput},
      .parameters = {kLeastCoverageParameter,
                     number("ambiguity", "0.33", "The filter drops |2p - 1| below this", "0", "1"),
                     text("mode", "aggregate", "aggregate plans subsamples for both modes",
                          "count|aggregate"),
                     integer("repeats", "1", "Subsamples at each coverage", "1", "100"),
                     kSiteOptionsParameter},
      .outputs = {{"read_level", "read_level.tsv", "Accuracy, with and without the filter"},
                  {"cpgs", "cpgs.tsv", "The reference's CpGs that are covered and phased"},
                  {"subsamples", "subsamples.tsv", "The share of the reads for each coverage"}},
      .run = evaluate_reads};
}

}  // namespace ccsflow::evaluate
