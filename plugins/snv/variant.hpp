#pragma once

#include <string>

#include "snv/genotype.hpp"

namespace ccsflow::snv {

struct Filter {
  const char* name;
  const char* description;
};

inline constexpr Filter kLowQual{"LowQual", "Weak evidence, or most reads show no clear allele"};
inline constexpr Filter kImbalance{"Imbalance",
                                   "One allele is in too few reads for a diploid genome"};
inline constexpr Filter kShifted{"Shifted", "Most reads show the allele only when realigned"};
inline constexpr Filter kDiscordant{"Discordant",
                                    "The alleles do not follow the reads' haplotypes"};
inline constexpr std::array kFilters = {&kLowQual, &kImbalance, &kShifted, &kDiscordant};

/// One misread or misaligned stretch can change several bases, so sites this close prove nothing
/// about each other. It is the width of the window in which reads are aligned again.
inline constexpr hts_pos_t kErrorReach = 25;

struct Variant {
  hts_pos_t position;
  std::string alleles;      ///< the reference base first, then every candidate
  std::vector<int> depths;  ///< for each allele
  int depth;
  Genotype genotype;
  const Filter* filter = nullptr;  ///< null if it passes
};

}  // namespace ccsflow::snv
