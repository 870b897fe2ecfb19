#pragma once

#include <array>
#include <functional>
#include <span>

#include "lib/hts/alignment.hpp"

namespace ccsflow::snv {

struct Genotype {
  std::array<int, 2> alleles{};  ///< ascending; 0 is the reference
  double quality = 0;            ///< Phred-scaled chance that there is no variant
  int genotype_quality = 0;
};

/// Weighs the log10 likelihood of each pair of alleles with its prior.
Genotype likeliest_genotype(int allele_count, const std::function<double(int, int)>& likelihood);

/// The most probable diploid genotype, from reads that each show one of `allele_count` alleles.
Genotype best_genotype(std::span<const bio::Observation> observations, int allele_count);

}  // namespace ccsflow::snv
