#pragma once

// Small made-up samples: a genome, and reads of it with calls.

#include <functional>
#include <random>

#include "lib/hts/bam.hpp"

namespace ccsflow::test {

/// Random bases, in which about one position in `spacing` starts a CpG.
std::string random_genome(std::size_t length, std::size_t spacing, std::mt19937& random);

/// One group of MM, such as "C+m?". `likelihood` is asked for each CpG of the read, by the position
/// of its C in the genome, and leaves it out by returning a negative number.
struct ModGroup {
  std::string head;
  std::function<int(int position)> likelihood;
};

struct Molecule {
  std::string name;
  int start = 0;
  std::string bases;  ///< on the forward strand, aligned without gaps
  bool reverse = false;
  std::vector<ModGroup> groups{};
  std::string tags{};  ///< further SAM fields
  std::string contig = "c";

  std::string sam_line() const;
};

/// SAM text for the contig "c", sorted. `header` has any further lines.
std::string to_sam(std::size_t length, std::vector<Molecule> molecules,
                   const std::string& header = "");

}  // namespace ccsflow::test
