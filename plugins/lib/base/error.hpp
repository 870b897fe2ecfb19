#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <map>
#include <string>
#include <system_error>
#include <utility>

#include "ccsflow/context.hpp"

namespace ccsflow::bio {

namespace fs = std::filesystem;

/// Refuses a file, naming it and the cause.
template <typename... Args>
[[noreturn]] void reject(const fs::path& file, fmt::format_string<Args...> format, Args&&... args) {
  throw Refusal(file.string() + ": " + fmt::format(format, std::forward<Args>(args)...));
}

inline void check_write(bool succeeded, const fs::path& file) {
  if (!succeeded) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
  }
}

/// True if `file` plus `suffix`, such as an index, exists and is no older than the file.
inline bool has_current_companion(const fs::path& file, const char* suffix) {
  std::error_code absent;
  return fs::last_write_time(file.string() + suffix, absent) >= fs::last_write_time(file) &&
         !absent;
}

}  // namespace ccsflow::bio
