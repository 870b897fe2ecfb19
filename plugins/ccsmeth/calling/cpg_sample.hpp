#pragma once

#include "ccsmeth/model/scorer.hpp"

namespace ccsflow::ccsmeth {

/// CpGs from all over a BAM. The same file always gives the same sample.
struct CpgSample {
  std::vector<Window> windows;       ///< two for each CpG
  std::vector<std::uint32_t> reads;  ///< for each CpG, its read, counted from 0
  double cpgs_in_file = 0;           ///< an estimate

  std::size_t size() const { return reads.size(); }
  float passes(std::size_t cpg) const {
    return windows[2 * cpg][kBaseFeatures - 1] + windows[2 * cpg + 1][kBaseFeatures - 1];
  }
  void add(const CpgSample& from, std::size_t cpg) {
    windows.insert(windows.end(), {from.windows[2 * cpg], from.windows[2 * cpg + 1]});
    reads.push_back(from.reads[cpg]);
  }
};

/// About `wanted` CpGs, or all that the file has.
CpgSample sample_cpgs(const std::filesystem::path& bam, std::size_t wanted);

std::vector<Terms> score_in_parallel(const Scorer& scorer, std::span<const Window> windows,
                                     int threads);
std::vector<float> cpg_logits(const Scorer& scorer, const CpgSample& sample, int threads);

}  // namespace ccsflow::ccsmeth
