#include "lib/pores/pore_table.hpp"

#include <array>

namespace ccsflow::nanopore {

Rank PoreTable::rank(std::string_view kmer) const { return ranks(kmer).at(0); }

std::vector<Rank> PoreTable::ranks(std::string_view bases) const {
  if (bases.size() < k) return {};
  std::array<std::uint8_t, 256> digits{};
  const auto radix = static_cast<Rank>(letters.size());
  for (Rank i = 0; i < radix; ++i) {
    digits[static_cast<std::uint8_t>(letters[i])] = static_cast<std::uint8_t>(i);
  }
  const auto digit = [&](std::size_t i) { return digits[static_cast<std::uint8_t>(bases[i])]; };
  const auto first_place = static_cast<Rank>(levels.size()) / radix;
  std::vector<Rank> result(bases.size() - k + 1);
  Rank value = 0;
  for (std::size_t i = 0; i + 1 < k; ++i) value = value * radix + digit(i);
  for (std::size_t i = 0; i < result.size(); ++i) {
    result[i] = value = value * radix + digit(i + k - 1);
    value -= first_place * digit(i);
  }
  return result;
}

std::string PoreTable::kmer(Rank rank) const {
  std::string text(k, 'A');
  for (std::size_t i = k; i-- > 0; rank /= static_cast<Rank>(letters.size())) {
    text[i] = letters[rank % letters.size()];
  }
  return text;
}

std::vector<Rank> PoreTable::modified_ranks() const {
  std::vector<Rank> result;
  for (Rank i = 0; i < levels.size(); ++i) {
    if (motif.allows(kmer(i))) result.push_back(i);
  }
  return result;
}

}  // namespace ccsflow::nanopore
