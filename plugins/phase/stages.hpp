#pragma once

#include "ccsflow/context.hpp"

namespace ccsflow::phase {

void phase_variants(const Context& context);
void haplotag(const Context& context);

}  // namespace ccsflow::phase
