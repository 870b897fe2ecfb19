#pragma once

#include "lib/genome/reference.hpp"

namespace ccsflow::shards {

/// Joins sorted bedMethyl files into `bed`, `bed`.gz with its tabix index, and `bigwig`.
void write_tracks(const std::vector<bio::fs::path>& parts, const bio::Reference& reference,
                  const bio::fs::path& bed, const bio::fs::path& bigwig);

}  // namespace ccsflow::shards
