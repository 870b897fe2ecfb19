#pragma once

#include "lib/hts/bam.hpp"

namespace ccsflow::bio {

using IndexQuery = std::unique_ptr<hts_itr_t, decltype(&hts_itr_destroy)>;

struct BamIndex {
  fs::path path{};
  std::unique_ptr<hts_idx_t, decltype(&hts_idx_destroy)> index{nullptr, &hts_idx_destroy};

  explicit operator bool() const { return index != nullptr; }
  const hts_idx_t* get() const { return index.get(); }
};

/// The index beside a BAM, as x.bam.bai, x.bam.csi or x.bai. It is null if none is up to date.
BamIndex current_index(const fs::path& bam);

}  // namespace ccsflow::bio
