#pragma once

#include "ccsflow/context.hpp"

namespace ccsflow::simulate {

/// Compares a run's SNVs, phasing and regions with a simulated sample's truth.
void score(const Context& context);

}  // namespace ccsflow::simulate
