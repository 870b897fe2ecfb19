#pragma once

#include "ccsflow/plugin.hpp"

namespace ccsflow::imprinting {

Stage choose_stage();
Stage report_stage();
Stage check_pedigree_stage();
Stage inherit_stage();
Stage origin_stage();
Stage sex_stage();
Stage x_inactivation_stage();

}  // namespace ccsflow::imprinting
