#pragma once

#include <string_view>

namespace ccsflow::imprinting {

/// An imprinted region that is tested in the clinic.
struct ClinicalRegion {
  std::string_view label;  ///< how its name starts in MethBat's table
  std::string_view gene;   ///< its name in the published lists
  const char* origin;      ///< the parent whose copy is methylated
  /// The disorders that a loss and a gain of methylation are seen in, or ".".
  const char* loss;
  const char* gain;
};

/// Null unless the name is that of a clinical region, such as "SNURF:TSS-DMR".
const ClinicalRegion* clinical_region(std::string_view name);

/// Whether a published interval's names, as in "SNRPN,SNURF", include a clinical region's gene.
bool names_clinical_gene(std::string_view names);

}  // namespace ccsflow::imprinting
