#include <algorithm>
#include <random>

#include "lib/genome/intervals.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

TEST(IntervalIndex, AgreesWithASearchOfEveryInterval) {
  std::mt19937 random(2);
  const auto draw = [&] {
    const auto start = static_cast<std::int64_t>(random() % 1000);
    return bio::Interval{"chr1", start,
                         start + 1 + static_cast<std::int64_t>(random() % (1 + random() % 80))};
  };
  std::vector<bio::Interval> intervals(25);
  std::ranges::generate(intervals, draw);
  const bio::IntervalIndex index(intervals);
  for (int trial = 0; trial < 500; ++trial) {
    const bio::Interval query = draw();
    std::vector<std::size_t> overlapping;
    std::int64_t nearest_gap = INT64_MAX;
    for (std::size_t i = 0; i < intervals.size(); ++i) {
      const std::int64_t gap =
          std::max(intervals[i].start - query.end, query.start - intervals[i].end);
      if (gap < 0) overlapping.push_back(i);
      nearest_gap = std::min(nearest_gap, std::max<std::int64_t>(gap + 1, 0));
    }
    ASSERT_THAT(index.overlapping("1", query.start, query.end),
                ::testing::UnorderedElementsAreArray(overlapping));
    ASSERT_EQ(index.nearest(query)->distance, nearest_gap);
  }
}

}  // namespace ccsflow::test
