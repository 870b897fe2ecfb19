// The depth of each target, in reads whose calls count.

#include <set>

#include "lib/genome/targets.hpp"
#include "lib/mods/call_store.hpp"
#include "lib/tables/typed_table.hpp"
#include "targets/stages.hpp"

namespace ccsflow::targets {
namespace {

using namespace bio;

/// Below this, each haplotype has too few molecules for most verdicts.
constexpr int kThinDepth = 10;

struct TargetDepthRow {
  std::string chrom;
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::string name{};
  std::int64_t reads = 0;
  double mean_depth = 0;
  std::int64_t min_depth = 0;
  double share_at_10x = 0;
  double share_tagged = 0;

  static Columns<TargetDepthRow> columns() {
    using R = TargetDepthRow;
    return {{"chrom", &R::chrom},
            {"start", &R::start},
            {"end", &R::end},
            {"name", &R::name},
            {"reads", &R::reads},
            {"mean_depth", &R::mean_depth, "{:.2f}"},
            {"min_depth", &R::min_depth},
            {"share_at_10x", &R::share_at_10x},
            {"share_tagged", &R::share_tagged}};
  }
};

struct Alignment {
  Span span;
  std::uint64_t molecule;
  bool tagged;
};

/// In order of their starts.
std::vector<Alignment> alignments_on(const CallStore& store, const std::string& name) {
  std::vector<Alignment> found;
  const StoredContig* contig = store.find(name);
  if (!contig) return found;
  store.for_each_read(*contig, [&](const PlacedRead& read) {
    // A stored read starts one base before its alignment, where there is room.
    const std::int64_t start = read.start == 0 ? 0 : std::int64_t{read.start} + 1;
    found.push_back({{start, read.end}, read.molecule, read.haplotype != 0});
  });
  return found;
}

TargetDepthRow measure_target(const Interval& target, const std::vector<Alignment>& alignments) {
  std::map<std::int64_t, std::int64_t> depth_changes{{target.start, 0}, {target.end, 0}};
  std::set<std::uint64_t> molecules;
  std::set<std::uint64_t> tagged;
  for (const Alignment& one : alignments) {
    ++depth_changes[std::max(one.span.start, target.start)];
    --depth_changes[std::min(one.span.end, target.end)];
    molecules.insert(one.molecule);
    if (one.tagged) tagged.insert(one.molecule);
  }
  TargetDepthRow row{target.contig, target.start, target.end, target.name, std::ssize(molecules)};
  row.share_tagged = static_cast<double>(tagged.size()) / static_cast<double>(molecules.size());
  row.min_depth = std::ssize(alignments);
  std::int64_t depth = 0;
  for (auto change = depth_changes.begin(); change->first < target.end; ++change) {
    depth += change->second;
    const double share = static_cast<double>(std::next(change)->first - change->first) /
                         static_cast<double>(target.end - target.start);
    row.mean_depth += static_cast<double>(depth) * share;
    row.min_depth = std::min(row.min_depth, depth);
    if (depth >= kThinDepth) row.share_at_10x += share;
  }
  return row;
}

std::string describe_thin(const std::vector<TargetDepthRow>& rows) {
  constexpr std::size_t kMaxNamed = 10;
  std::vector<std::string> thin;
  for (const TargetDepthRow& row : rows) {
    if (row.mean_depth >= kThinDepth) continue;
    const std::string place = fmt::format("{}:{}-{}", row.chrom, row.start + 1, row.end);
    thin.push_back(fmt::format("{} ({:.1f}x)", row.name == "." ? place : row.name, row.mean_depth));
  }
  if (thin.empty()) return "";
  const std::size_t named = std::min(thin.size(), kMaxNamed);
  return fmt::format(" Under {}x: {}{}.", kThinDepth, fmt::join(std::span(thin).first(named), ", "),
                     named < thin.size() ? fmt::format(" and {} more", thin.size() - named) : "");
}

void report_depth(const Context& context) {
  const CallStore store(context.inputs("calls"));
  const std::vector<Interval> listed = read_intervals(context.input("targets"));
  const Targets targets(listed);
  const IntervalIndex index(listed);
  std::set<std::string> contigs;
  for (const Interval& target : listed) contigs.insert(target.contig);

  // Bases that are in several targets count once in the totals.
  std::int64_t target_bases = 0;
  std::int64_t read_bases = 0;
  std::vector<std::vector<Alignment>> on_target(listed.size());
  for (const std::string& contig : contigs) {
    target_bases += targets.on(contig).bases_in(0, INT64_MAX);
    for (const Alignment& one : alignments_on(store, contig)) {
      read_bases += targets.on(contig).bases_in(one.span.start, one.span.end);
      for (const std::size_t target : index.overlapping(contig, one.span.start, one.span.end)) {
        on_target[target].push_back(one);
      }
    }
  }
  std::vector<TargetDepthRow> rows;
  for (std::size_t i = 0; i < listed.size(); ++i) {
    rows.push_back(measure_target(listed[i], on_target[i]));
  }
  write_table(context.output("table"), rows);

  const double mean = static_cast<double>(read_bases) / static_cast<double>(target_bases);
  context.metric("depth on target", fmt::format("{:.2f}", mean));
  context.note(fmt::format("Only {} of {} bases {} analysed, and the depth on target is {:.1f}x.{}",
                           rows.size() == 1 ? "one target" : fmt::format("{} targets", rows.size()),
                           target_bases, rows.size() == 1 ? "was" : "were", mean,
                           describe_thin(rows)));
}

}  // namespace

Stage depth_stage() {
  return {.name = "depth",
          .help = "Give each target's depth, in reads whose calls count",
          .inputs = {files("calls", "The sample's call stores, from pileup.store"), kTargetsInput},
          .outputs = {{"table", "target_depth.tsv", "A row for each target"}},
          .run = report_depth};
}

}  // namespace ccsflow::targets
