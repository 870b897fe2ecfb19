#pragma once

#include "ccsflow/plugin.hpp"

namespace ccsflow::dmr {

Stage calibrate_stage();

}  // namespace ccsflow::dmr
