#include "lib/pores/motif.hpp"

#include <algorithm>

namespace ccsflow::nanopore {

std::string Motif::mark(std::string bases) const {
  for (std::size_t at = bases.find(plain); at != std::string::npos;
       at = bases.find(plain, at + plain.size())) {
    bases[at + offset()] = 'M';
  }
  return bases;
}

std::string Motif::unmark(std::string bases) const {
  std::ranges::replace(bases, 'M', base());
  return bases;
}

bool Motif::allows(std::string_view kmer) const {
  for (std::size_t at = 0; at < kmer.size(); ++at) {
    for (std::size_t i = 0; kmer[at] == 'M' && i < marked.size(); ++i) {
      if (at + i < offset() || at + i - offset() >= kmer.size()) continue;
      if (kmer[at + i - offset()] != marked[i]) return false;
    }
  }
  return kmer.find('M') != std::string_view::npos;
}

}  // namespace ccsflow::nanopore
