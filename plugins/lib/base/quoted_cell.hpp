#pragma once

#include <string>
#include <string_view>

namespace ccsflow::bio {

/// A cell of a tab-separated table, in quotes if R or pandas would otherwise take part of it for a
/// quote or a comment, as in 5'UTR.
inline std::string quoted_cell(std::string_view text) {
  if (text.find_first_of("\"'#") == text.npos) return std::string(text);
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace ccsflow::bio
