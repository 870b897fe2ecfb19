#pragma once

#include "ccsflow/plugin.hpp"

namespace ccsflow::report {

Stage sample_stage();
Stage page_stage();

}  // namespace ccsflow::report
