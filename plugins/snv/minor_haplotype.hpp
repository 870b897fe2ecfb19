#pragma once

#include <cstdint>
#include <deque>
#include <vector>

namespace ccsflow::snv {

/// The serial numbers, ascending, of the reads with a site's rarer allele and its commoner one.
struct ReadSplit {
  std::vector<std::uint32_t> minor;
  std::vector<std::uint32_t> major;
};

/// Tells a rare haplotype from errors. A few reference bases among many others may be either. But
/// errors fall on any reads, while a haplotype that a tumour has mostly lost shows in the same
/// reads at site after site.
class MinorHaplotypes {
 public:
  /// Takes variants in order. Returns the recent ones whose reads split as this one's do.
  std::vector<std::size_t> add(std::size_t variant, std::int64_t position, ReadSplit split);

 private:
  struct Site {
    std::size_t variant;
    std::int64_t position;
    ReadSplit split;
  };

  std::deque<Site> recent_;
};

}  // namespace ccsflow::snv
