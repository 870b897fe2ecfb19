#pragma once

#include <exception>

#include "support/text.hpp"

namespace ccsflow {

/// The first few names, and how many more there are.
std::string some_of(const Strings& names);
/// An error's own message, and plain words for a full disk.
std::string explain(const std::exception& error);

}  // namespace ccsflow
