#pragma once

#include "lib/pores/inputs.hpp"

namespace ccsflow::nanopore {

Stage call_stage();
Stage index_stage();

}  // namespace ccsflow::nanopore
