#pragma once

#include "ccsflow/plugin.hpp"

namespace ccsflow::report {

Stage sample_stage();
Stage genome_stage();
Stage page_stage();
Stage locate_stage();
Stage plot_stage();

}  // namespace ccsflow::report
