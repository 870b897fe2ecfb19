#include "lib/stats/read_test.hpp"

#include <cmath>
#include <map>
#include <numbers>
#include <unordered_map>

namespace ccsflow::bio {

double ReadTest::p() const { return std::erfc(std::abs(z) / std::numbers::sqrt2); }

HaplotypeComparison compare_haplotypes(std::span<const PlacedRead> reads, std::uint32_t phase_set) {
  struct Tally {
    std::array<int, 2> calls{};
    std::array<int, 2> methylated{};
    double level() const {
      return static_cast<double>(methylated[0] + methylated[1]) / (calls[0] + calls[1]);
    }
  };
  const auto in_set = [&](const PlacedRead& read) {
    return read.haplotype != 0 && read.phase_set == phase_set && !read.calls.empty();
  };
  std::unordered_map<std::uint32_t, Tally> sites;
  for (const PlacedRead& read : reads) {
    if (!in_set(read)) continue;
    for (const PlacedCall& call : read.calls) {
      Tally& site = sites[call.position];
      ++site.calls.at(read.haplotype - 1U);
      site.methylated.at(read.haplotype - 1U) += call.methylated() ? 1 : 0;
    }
  }
  HaplotypeComparison result;
  for (const std::size_t haplotype : {0U, 1U}) {
    double methylated = 0;
    for (const auto& [position, site] : sites) {
      result.cpgs.at(haplotype) += site.calls.at(haplotype) > 0 ? 1 : 0;
      result.calls.at(haplotype) += site.calls.at(haplotype);
      methylated += site.methylated.at(haplotype);
    }
    result.levels.at(haplotype) = methylated / static_cast<double>(result.calls.at(haplotype));
  }

  // A read is scored against each CpG's own level. So a read that ends inside the region, or a CpG
  // that one haplotype lacks, makes no difference by itself.
  std::map<std::pair<std::uint64_t, std::uint8_t>, double> scores;
  for (const PlacedRead& read : reads) {
    if (!in_set(read)) continue;
    double& score = scores[{read.molecule, read.haplotype}];
    for (const PlacedCall& call : read.calls) {
      score += (call.methylated() ? 1 : 0) - sites[call.position].level();
    }
  }
  ReadTest& test = result.test;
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
  return result;
}

std::optional<std::uint32_t> best_phase_set(std::span<const PlacedRead> reads) {
  std::map<std::uint32_t, std::array<std::size_t, 2>> calls;
  for (const PlacedRead& read : reads) {
    if (read.haplotype != 0) calls[read.phase_set].at(read.haplotype - 1U) += read.calls.size();
  }
  if (calls.empty()) return std::nullopt;
  return std::ranges::max_element(calls, {},
                                  [](const auto& set) { return std::ranges::min(set.second); })
      ->first;
}

}  // namespace ccsflow::bio
