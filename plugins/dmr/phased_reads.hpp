#pragma once

#include <random>

#include "lib/mods/paired_sites.hpp"
#include "lib/stats/read_test.hpp"

namespace ccsflow::dmr {

/// The haplotype of each molecule.
using Labels = std::vector<std::uint8_t>;

/// The tagged reads of one phase set, whose labels can be dealt out again.
class PhasedReads {
 public:
  /// Reads come in order of position.
  void add(std::string_view name, const bio::PlacedRead& read);
  /// Ends the adding.
  void close();

  const Labels& labels() const { return labels_; }
  Labels shuffled_labels(std::mt19937_64& random) const;
  /// The counts of each haplotype under these labels.
  std::vector<bio::PairedSite> sites(const Labels& labels) const;
  /// Over the CpGs from `first` to `last`.
  bio::ReadTest test(const Labels& labels, std::int64_t first, std::int64_t last) const;

 private:
  struct Part {
    std::int64_t start;
    std::size_t molecule;
    /// Twice the position, plus one if methylated. Once closed, the site's number stands for its
    /// position. A chromosome's calls are held at once, so each has only four bytes.
    std::vector<std::uint32_t> calls;
  };

  std::unordered_map<std::string, std::size_t> molecules_;
  Labels labels_;
  std::vector<Part> parts_;
  std::vector<std::uint32_t> positions_;
  std::int64_t longest_ = 0;
};

}  // namespace ccsflow::dmr
