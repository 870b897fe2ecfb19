#pragma once

#include "ccsflow/plugin.hpp"

namespace ccsflow::nanopore {

std::vector<Stage> learning_stages();

}  // namespace ccsflow::nanopore
