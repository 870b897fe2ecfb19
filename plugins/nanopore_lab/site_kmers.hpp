#pragma once

#include "lib/pores/pore_table.hpp"

namespace ccsflow::nanopore {

/// `bases` with every site modified, and N for each ambiguity code, of which M is one.
inline std::string marked_bases(const Motif& motif, std::string bases) {
  for (char& base : bases) {
    if (base != 'A' && base != 'C' && base != 'G' && base != 'T') base = 'N';
  }
  return motif.mark(std::move(bases));
}

/// The 2k - 1 letters whose k-mers hold the base at `at`; empty if any is unknown.
inline std::string_view site_context(std::string_view marked, std::size_t at, std::size_t k) {
  if (at + 1 < k || at + k > marked.size()) return {};
  const std::string_view context = marked.substr(at + 1 - k, 2 * k - 1);
  return context.find('N') == std::string_view::npos ? context : std::string_view();
}

/// A site is seen when each of the k-mers that it gives on its way through the pore is.
class SeenKmers {
 public:
  SeenKmers(const PoreTable& table, const std::vector<Rank>& ranks)
      : table_(table), seen_(table.levels.size()) {
    for (const Rank rank : ranks) seen_[rank] = true;
  }

  bool cover(std::string_view context) const {
    return !context.empty() &&
           std::ranges::all_of(table_.ranks(context), [&](Rank rank) { return seen_[rank]; });
  }

 private:
  const PoreTable& table_;
  std::vector<bool> seen_;
};

}  // namespace ccsflow::nanopore
