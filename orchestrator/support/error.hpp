#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <string>
#include <system_error>
#include <vector>

#include "ccsflow/refusal.hpp"

namespace ccsflow {

template <typename... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw Refusal(fmt::format(format, std::forward<Args>(args)...));
}

[[noreturn]] inline void throw_errno(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), what);
}

/// Collects refusals, so that the user sees all of them at once.
class Problems {
 public:
  void add(std::string message) {
    if (messages_.size() < kShown) {
      if (std::find(messages_.begin(), messages_.end(), message) != messages_.end()) return;
      messages_.push_back(std::move(message));
    } else {
      ++hidden_;
    }
  }

  template <typename Action>
  void attempt(const Action& action) {
    try {
      action();
    } catch (const Refusal& refusal) {
      add(refusal.what());
    }
  }

  void raise() const {
    if (messages_.empty()) return;
    refuse("{}{}", fmt::join(messages_, "\n"),
           hidden_ > 0 ? fmt::format("\nand {} more", hidden_) : "");
  }

 private:
  static constexpr std::size_t kShown = 30;
  std::vector<std::string> messages_;
  std::size_t hidden_ = 0;
};

}  // namespace ccsflow
