#pragma once

#include <optional>
#include <string>

#include "support/files.hpp"

namespace ccsflow {

/// A typed value that the user supplies: a parameter, or a column of a table.
struct Field {
  std::string name;
  std::string type = "string";  ///< one of field_types()
  std::string help{};
  std::optional<std::string> fallback{};
  Strings choices{};
  std::optional<double> minimum{};
  std::optional<double> maximum{};
  bool optional = false;  ///< may be left without a value
  bool unique = false;    ///< no two rows may share a value

  bool is_file() const { return type == "file"; }
  bool required() const { return !fallback && !optional; }
};

const Strings& field_types();

/// A file value of this form names a published asset.
inline constexpr std::string_view kAssetScheme = "asset:";

/// Checks `text` and gives its one spelling: "Yes" becomes "true", "0.20" becomes "0.2", and a file
/// becomes an absolute path, counted from `base`. A refusal does not name the field.
std::string canonical_value(const Field& field, const std::string& text, const fs::path& base);

}  // namespace ccsflow
