#pragma once

#include <string>
#include <vector>

#include "support/error.hpp"
#include "support/files.hpp"

namespace ccsflow {

/// A place in a file that the user wrote.
struct Place {
  std::string file;
  std::size_t line = 0;
  std::size_t column = 0;

  template <typename... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) const {
    ccsflow::refuse("{}:{}: {}", file, line, fmt::format(format, std::forward<Args>(args)...));
  }

  /// Runs `action`, and puts this place and `subject` before any refusal.
  template <typename Action>
  auto blame(const std::string& subject, const Action& action) const {
    try {
      return action();
    } catch (const Refusal& refusal) {
      refuse("{}: {}", subject, refusal.what());
    }
  }

  fs::path folder() const { return fs::absolute(file).parent_path(); }
};

/// A TOML value that knows where it was written. Tables keep the order of the file, and scalars
/// are kept as text, since every use declares its own type.
struct Toml {
  enum class Kind { kScalar, kArray, kTable };

  Kind kind = Kind::kTable;
  std::string name{};  ///< the key; an array's items share it
  std::string scalar{};
  std::vector<Toml> children{};
  Place place{};

  bool is_table() const { return kind == Kind::kTable; }
  const Toml* find(std::string_view key) const { return find_named(children, key); }

  // These refuse a value of another shape.
  const Toml& at(std::string_view key) const;
  const std::string& text() const;
  std::string text_or(std::string_view key, const std::string& fallback) const;
  /// The items of an array, or the value itself.
  std::vector<const Toml*> items() const;
  Strings texts(std::string_view key) const;
  /// The entries of the table under `key`; none if it is absent.
  const std::vector<Toml>& entries(std::string_view key) const;
  void allow_only(const Strings& keys) const;
};

Toml read_toml(const fs::path& path);

}  // namespace ccsflow
