#pragma once

// Call stores that a test reads whole, changes and writes again.

#include "lib/mods/call_store.hpp"

namespace ccsflow::test {

struct ContigReads {
  std::string name;
  std::int64_t length;
  std::vector<bio::PlacedRead> reads{};
};

/// The contig of a store that has most reads.
ContigReads read_store(const std::filesystem::path& store);
/// The reads need not be sorted.
bio::CallStore write_store(const std::filesystem::path& store, std::vector<ContigReads> contigs);

inline void set_likelihood(bio::PlacedCall& call, int likelihood) {
  call.likelihood = static_cast<std::uint8_t>(likelihood);
  call.outcome = likelihood >= 128 ? bio::Outcome::kMethylated : bio::Outcome::kCanonical;
}

}  // namespace ccsflow::test
