#pragma once

#include <array>
#include <vector>

#include "lib/base/error.hpp"

namespace ccsflow::genotypes {

inline constexpr std::string_view kBases = "ACGT";
/// Below this depth, one haplotype is too often missed by chance for a site to say anything.
inline constexpr int kMinDepth = 6;

/// How many reads have each of kBases at one position.
struct BaseCounts {
  std::array<std::uint16_t, 4> reads{};

  int depth() const { return reads[0] + reads[1] + reads[2] + reads[3]; }
};

inline constexpr std::int64_t kWindowLength = 20'000;  ///< each starts at a multiple of it
using Window = std::vector<BaseCounts>;
/// By contig and start.
using Windows = std::map<std::pair<std::string, std::int64_t>, Window>;

/// Counts the bases of indexed BAMs in a few hundred windows that have reads, in time that does not
/// grow with the genome. Windows are tried in a fixed random order, so that all files of one genome
/// share them.
Windows count_bases(const std::vector<std::filesystem::path>& bams);

/// The file passes only from one task to the next, in this machine's byte order.
void write_windows(const Windows& windows, const std::filesystem::path& path);
Windows read_windows(const std::filesystem::path& path);

}  // namespace ccsflow::genotypes
