#pragma once

#include <string>
#include <string_view>

namespace ccsflow::nanopore {

/// A site that reads the same on both strands, and its spelling when modified.
struct Motif {
  std::string plain = "CG";
  std::string marked = "MG";

  /// Where in the site the modified base is.
  std::size_t offset() const { return marked.find('M'); }
  char base() const { return plain[offset()]; }

  /// `bases` with every whole site modified.
  std::string mark(std::string bases) const;
  /// `bases` with each M as the base that it stands for.
  std::string unmark(std::string bases) const;
  /// True if `kmer` has an M, and each M lies in a site, which an end of the k-mer may cut.
  bool allows(std::string_view kmer) const;
};

}  // namespace ccsflow::nanopore
