// Measures a sample in every window, in one pass over its call store.

#include <boost/container/small_vector.hpp>
#include <deque>

#include "cohort/profile.hpp"
#include "cohort/stages.hpp"
#include "lib/genome/targets.hpp"
#include "lib/mods/call_store.hpp"

namespace ccsflow::cohort {
namespace {

struct CallCount {
  double methylated = 0;
  double calls = 0;
};

/// The sums over reads from which a Measure follows.
class ReadSums {
 public:
  void add(CallCount read) {
    ++reads_;
    methylated_ += read.methylated;
    calls_ += read.calls;
    methylated_squares_ += read.methylated * read.methylated;
    products_ += read.methylated * read.calls;
    call_squares_ += read.calls * read.calls;
  }

  double calls() const { return calls_; }

  /// Nothing if the reads lack most of the window's CpGs, as at the edge of a deletion: those that
  /// are left need not be like the rest.
  Measure measure(double cpgs) const {
    if (reads_ == 0 || calls_ / reads_ < cpgs / 3) return {};
    const double level = methylated_ / calls_;
    const double reads = calls_ * calls_ / call_squares_;
    const double squares =
        methylated_squares_ - 2 * level * products_ + level * level * call_squares_;
    const double scale = (reads_ - 1) / reads_ * call_squares_ * level * (1 - level);
    const double dispersion = scale > 0 ? squares / scale : 0;
    return {static_cast<float>(level), static_cast<float>(reads),
            static_cast<float>(std::min(std::max(dispersion, reads / calls_), 1.0))};
  }

 private:
  double reads_ = 0;
  double methylated_ = 0;
  double calls_ = 0;
  double methylated_squares_ = 0;
  double products_ = 0;
  double call_squares_ = 0;
};

struct OpenWindow {
  struct PhaseSet {
    std::uint32_t id;
    std::array<ReadSums, 2> haplotypes{};
  };

  CallCount first_tile;
  ReadSums all;
  boost::container::small_vector<PhaseSet, 1> sets;

  void add(const PlacedRead& read, CallCount count) {
    all.add(count);
    if (read.haplotype == 0) return;
    auto set = std::ranges::find(sets, read.phase_set, &PhaseSet::id);
    if (set == sets.end()) set = sets.insert(set, PhaseSet{read.phase_set});
    set->haplotypes.at(read.haplotype - 1U).add(count);
  }

  WindowMeasures measures(double cpgs) const {
    WindowMeasures result{all.measure(cpgs),
                          {},
                          static_cast<std::uint32_t>(first_tile.methylated),
                          static_cast<std::uint32_t>(first_tile.calls)};
    const auto best = std::ranges::max_element(sets, {}, [](const PhaseSet& set) {
      return set.haplotypes[0].calls() + set.haplotypes[1].calls();
    });
    if (best != sets.end()) {
      result.haplotypes = {best->haplotypes[0].measure(cpgs), best->haplotypes[1].measure(cpgs)};
    }
    return result;
  }
};

/// Takes a contig's reads in order, and writes each window once they have passed it.
class ContigProfiler {
 public:
  ContigProfiler(const Tiles& tiles, TileRange contig, const ContigTargets& targets,
                 ProfileWriter& out)
      : tiles_(tiles), first_(contig.first), end_(contig.end), targets_(targets), out_(out) {}

  void add(const PlacedRead& read) {
    close_before(read.start);
    // A count for each tile from the first open one, and an empty one after them.
    counts_.assign(1, {});
    for (const PlacedCall& call : read.calls) {
      while (last_tile() < end_ && tiles_[last_tile()].end <= call.position) counts_.emplace_back();
      if (last_tile() == end_) break;
      if (call.position < tiles_[last_tile()].start) continue;
      counts_.back().methylated += call.methylated() ? 1 : 0;
      ++counts_.back().calls;
    }
    if (last_tile() < end_) counts_.emplace_back();
    if (open_.size() < counts_.size() - 1) open_.resize(counts_.size() - 1);
    for (std::size_t i = 0; i + 1 < counts_.size(); ++i) {
      CallCount count = counts_[i];
      open_[i].first_tile.methylated += count.methylated;
      open_[i].first_tile.calls += count.calls;
      if (tiles_.window(first_ + i).end > first_ + i + 1) {
        count.methylated += counts_[i + 1].methylated;
        count.calls += counts_[i + 1].calls;
      }
      if (count.calls > 0) open_[i].add(read, count);
    }
  }

  void close_before(std::uint32_t position) {
    for (; first_ < end_ && tiles_[tiles_.window(first_).end - 1].end <= position; ++first_) {
      if (open_.empty()) continue;
      if (open_.front().all.calls() > 0) write_first();
      open_.pop_front();
    }
  }

 private:
  void write_first() {
    const TileRange window = tiles_.window(first_);
    WindowMeasures measures = open_.front().measures(static_cast<double>(tiles_.cpgs(window)));
    const std::int64_t start = tiles_[window.first].start;
    const std::int64_t end = tiles_[window.end - 1].end;
    if (static_cast<double>(targets_.bases_in(start, end)) <
        kMinShareOnTarget * static_cast<double>(end - start)) {
      measures.all = {};
      measures.haplotypes = {};
    }
    out_.add(first_, measures);
  }

  std::size_t last_tile() const { return first_ + counts_.size() - 1; }

  const Tiles& tiles_;
  std::size_t first_;  ///< the window that open_ starts with
  std::size_t end_;
  const ContigTargets& targets_;
  ProfileWriter& out_;
  std::deque<OpenWindow> open_;
  std::vector<CallCount> counts_;
};

void make_profile(const Context& context) {
  const Tiles tiles(context.input(kTilesInput.name));
  const CallStore store(context.inputs(kCallsInput.name));
  const Targets targets(context);
  ProfileWriter out(context.output("profile"), tiles);
  for (const Tiles::Contig& contig : tiles.contigs()) {
    const StoredContig* stored = store.find(contig.name);
    if (!stored) continue;
    if (stored->length != contig.length) {
      reject(store.path(), "its contig {} is not as long as the genome's", contig.name);
    }
    ContigProfiler profiler(tiles, contig.tiles, targets.on(contig.name), out);
    store.for_each_read(*stored, [&](const PlacedRead& read) { profiler.add(read); });
    profiler.close_before(UINT32_MAX);
  }
  out.close(context.text(kNameParameter.name));
}

}  // namespace

Stage profile_stage() {
  return {.name = "profile",
          .help = "Measure one sample in each window, overall and by haplotype",
          .inputs = {kCallsInput, kTilesInput, kTargetsInput},
          .parameters = {kNameParameter},
          .outputs = {{"profile", "sample.profile", "For the stages outliers, compare and qc"}},
          .run = make_profile};
}

}  // namespace ccsflow::cohort
