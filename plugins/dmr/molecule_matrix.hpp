#pragma once

#include <bitset>

#include "lib/mods/call_store.hpp"

namespace ccsflow::dmr {

/// A labelling gives each molecule a haplotype. The first is the real one, and the others are
/// shuffles of it within the phase set.
inline constexpr std::size_t kLabellings = 128;

/// The tagged reads of one phase set, over the sites where any of them has a call. A whole
/// chromosome may be one set, so each call takes a single byte.
struct MoleculeMatrix {
  static constexpr std::uint8_t kNoCall = 0;

  struct Row {
    std::size_t first_site;
    /// For each site from there on, 5mC's likelihood from 1 to 255, or kNoCall.
    std::vector<std::uint8_t> values;
    /// For each labelling, whether the read is on haplotype 1. Parts of one molecule agree.
    std::bitset<kLabellings> on_first{};

    std::size_t end_site() const { return first_site + values.size(); }
  };

  std::uint32_t phase_set = 0;
  std::vector<std::uint32_t> positions{};
  std::vector<Row> rows{};  ///< by first site
  std::size_t longest_row = 0;

  /// The rows that may reach into a range of sites.
  std::span<const Row> rows_near(std::size_t first, std::size_t end) const;
};

/// One for each phase set of a contig. The shuffles depend only on the seed and the set's reads.
std::vector<MoleculeMatrix> molecule_matrices(const bio::CallStore& store,
                                              const bio::StoredContig& contig, std::uint32_t seed);

}  // namespace ccsflow::dmr
