#include "lib/stats/read_test.hpp"

#include <cmath>
#include <map>
#include <numbers>
#include <unordered_map>

namespace ccsflow::bio {

double ReadTest::p() const { return std::erfc(std::abs(z) / std::numbers::sqrt2); }

ReadTest test_reads(std::span<const ReadInRegion> reads) {
  // A read is scored against each CpG's own level. So a read that ends inside the region, or a CpG
  // that one haplotype lacks, makes no difference by itself.
  std::unordered_map<std::uint32_t, std::array<double, 2>> sites;
  for (const ReadInRegion& read : reads) {
    for (const PlacedCall& call : read.calls) {
      auto& [methylated, total] = sites[call.position];
      methylated += call.methylated() ? 1 : 0;
      ++total;
    }
  }
  std::map<std::pair<std::size_t, std::uint8_t>, double> scores;
  for (const ReadInRegion& read : reads) {
    if (read.calls.empty()) continue;
    double& score = scores[{read.molecule, read.haplotype}];
    for (const PlacedCall& call : read.calls) {
      const auto& [methylated, total] = sites[call.position];
      score += (call.methylated() ? 1 : 0) - methylated / total;
    }
  }
  ReadTest test;
  double first = 0;
  double squares = 0;  // the scores sum to zero
  for (const auto& [read, score] : scores) {
    ++test.reads.at(read.second - 1U);
    first += read.second == 1 ? score : 0;
    squares += score * score;
  }
  const auto count = static_cast<double>(scores.size());
  const double variance =
      static_cast<double>(test.reads[0] * test.reads[1]) * squares / (count * (count - 1));
  if (variance > 1e-12) test.z = first / std::sqrt(variance);
  return test;
}

}  // namespace ccsflow::bio
