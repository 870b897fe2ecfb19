#pragma once

#include "ccsflow/plugin.hpp"

namespace ccsflow::imprinting {

Stage choose_stage();
Stage report_stage();
Stage check_pedigree_stage();
Stage inherit_stage();
Stage origin_stage();

inline constexpr const char* kAlleleSpecific = "allele_specific";
inline constexpr const char* kWellCharacterized = "well_characterized";

}  // namespace ccsflow::imprinting
