#pragma once

#include <string_view>

#include "ccsflow/context.hpp"

namespace ccsflow {

/// A note that starts with this is a result that the user must not miss. It is shown at the end of
/// every run, whether its task ran or was cached.
inline constexpr std::string_view kFindingPrefix = "Finding: ";

inline void note_finding(const Context& context, const std::string& text) {
  context.note(std::string(kFindingPrefix) + text);
}

}  // namespace ccsflow
