#pragma once

#include "lib/genome/intervals.hpp"
#include "lib/mods/placed_calls.hpp"

namespace ccsflow::bio {

/// A record with only its calls inside one interval.
struct RegionRead {
  std::size_t molecule;  ///< equal for the parts of a split read
  PlacedRead placed;
};

/// Collects the reads that have calls in each of some intervals.
class RegionReads {
 public:
  explicit RegionReads(const std::vector<Interval>& intervals)
      : intervals_(intervals), index_(intervals) {}

  bool touches(const std::string& contig, const bam1_t& record) const {
    return !index_.overlapping(contig, record.core.pos - 1, bam_endpos(&record)).empty();
  }

  void add(const std::string& contig, const bam1_t& record, const PlacedRead& read) {
    for (const std::size_t i : index_.overlapping(contig, read.start - 1, read.end)) {
      const auto calls = read.calls_in(intervals_[i].start, intervals_[i].end);
      if (calls.empty()) continue;
      reads_[i].push_back({std::hash<std::string_view>()(name_of(record)),
                           {read.start,
                            read.end,
                            read.reverse,
                            read.haplotype,
                            read.phase_set,
                            {calls.begin(), calls.end()}}});
    }
  }

  /// What was added since the last call, by the interval's place in the list.
  std::map<std::size_t, std::vector<RegionRead>> take() { return std::exchange(reads_, {}); }

 private:
  const std::vector<Interval>& intervals_;
  IntervalIndex index_;
  std::map<std::size_t, std::vector<RegionRead>> reads_;
};

}  // namespace ccsflow::bio
