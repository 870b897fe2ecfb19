#pragma once

#include "ccsflow/plugin.hpp"

namespace ccsflow::dmr {

Stage search_stage();
Stage confident_stage();

}  // namespace ccsflow::dmr
