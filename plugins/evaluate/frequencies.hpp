#pragma once

#include "lib/genome/reference.hpp"

namespace ccsflow::evaluate {

struct Frequency {
  std::uint32_t position;
  std::uint32_t total : 31;
  bool maybe_g : 1;
  float level;
};

/// A file's frequencies at the CpGs of a reference, with the two strands joined at the C.
class Frequencies {
 public:
  /// Refuses a file whose calls mostly lie elsewhere, as those for another genome do.
  Frequencies(const bio::fs::path& file, const bio::Reference& reference);

  /// The same for a stage's "truth", which must also have sites.
  static Frequencies truth_of(const Context& context, const bio::Reference& reference);

  /// In order of position. `contig` is the reference's name for it.
  std::span<const Frequency> on(const std::string& contig) const;

 private:
  std::map<std::string, std::vector<Frequency>, std::less<>> contigs_;
};

}  // namespace ccsflow::evaluate
