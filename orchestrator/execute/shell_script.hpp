#pragma once

#include <functional>

#include "workflow/template.hpp"

namespace ccsflow {

/// Fills a script's placeholders so that each value arrives unchanged wherever its placeholder
/// stands, or refuses. A value with any special character goes through a variable.
std::string render_script(const Template& script,
                          const std::function<Strings(const Reference&)>& values_of);

}  // namespace ccsflow
