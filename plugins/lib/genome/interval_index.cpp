#include <algorithm>

#include "lib/genome/intervals.hpp"
#include "lib/genome/reference.hpp"

namespace ccsflow::bio {

IntervalIndex::IntervalIndex(const std::vector<Interval>& intervals) {
  for (std::size_t i = 0; i < intervals.size(); ++i) {
    contigs_[std::string(without_chr(intervals[i].contig))].push_back(
        {intervals[i].start, intervals[i].end, i});
  }
  for (auto& [contig, entries] : contigs_) {
    std::ranges::stable_sort(entries, {}, &Entry::start);
    std::size_t farthest = 0;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (entries[i].end > entries[farthest].end) farthest = i;
      entries[i].farthest = farthest;
    }
  }
}

std::span<const IntervalIndex::Entry> IntervalIndex::entries_of(std::string_view contig) const {
  const auto found = contigs_.find(without_chr(contig));
  return found == contigs_.end() ? std::span<const Entry>() : found->second;
}

std::vector<std::size_t> IntervalIndex::overlapping(std::string_view contig, std::int64_t start,
                                                    std::int64_t end) const {
  const auto entries = entries_of(contig);
  std::vector<std::size_t> found;
  auto entry = std::ranges::lower_bound(entries, end, {}, &Entry::start);
  while (entry != entries.begin() && entries[(--entry)->farthest].end > start) {
    if (entry->end > start) found.push_back(entry->index);
  }
  return found;
}

std::optional<IntervalIndex::Nearest> IntervalIndex::nearest(const Interval& to) const {
  const auto entries = entries_of(to.contig);
  const auto after = std::ranges::lower_bound(entries, to.end, {}, &Entry::start);
  std::optional<Nearest> best;
  if (after != entries.begin()) {
    const Entry& before = entries[std::prev(after)->farthest];
    best = {before.index, std::max<std::int64_t>(0, to.start - before.end + 1)};
  }
  if (after != entries.end() && (!best || after->start - to.end + 1 < best->distance)) {
    best = {after->index, after->start - to.end + 1};
  }
  return best;
}

}  // namespace ccsflow::bio
