#pragma once

#include <set>
#include <string>

#include "ccsflow/context.hpp"

namespace ccsflow::report {

/// A paragraph from the parameters "method_list" and "version_list". `callers` describes what
/// made the 5mC calls.
std::string methods_of(const Context& context, const std::set<std::string>& callers);

}  // namespace ccsflow::report
