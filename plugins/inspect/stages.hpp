#pragma once

#include "ccsflow/plugin.hpp"

namespace ccsflow::ccsmeth {

Stage inspect_stage();
Stage features_stage();

}  // namespace ccsflow::ccsmeth

namespace ccsflow::nanopore {

Stage inspect_stage();

}  // namespace ccsflow::nanopore
