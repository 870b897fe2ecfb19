#pragma once

#include "ccsflow/plugin.hpp"

namespace ccsflow::reads {

// Checks, which decide what a run can leave out.
Stage check_reference_stage();
Stage inspect_stage();
Stage route_stage();

// Work that an input has already had done.
Stage adopt_stage();
Stage import_vcf_stage();

}  // namespace ccsflow::reads
