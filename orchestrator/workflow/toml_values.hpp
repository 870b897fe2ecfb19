#pragma once

// Checked values from a workflow's TOML. A refusal names the line.

#include "support/field.hpp"
#include "workflow/template.hpp"

namespace ccsflow {

inline Template template_of(const Toml& node) { return parse_template(node.text(), node.place); }

inline std::string typed(const Toml& node, const std::string& text, Field field) {
  field.name = node.name;
  return node.place.blame(node.name,
                          [&] { return canonical_value(field, text, node.place.folder()); });
}

inline std::string typed_or(const Toml& table, const char* key, const Field& field,
                            const char* fallback) {
  const Toml* node = table.find(key);
  return node ? typed(*node, node->text(), field) : fallback;
}

inline Field of_type(const char* type) { return {.name = "", .type = type}; }

/// A parameter, or a column or metric, which may be given by its type alone.
Field parse_field(const Toml& node);

inline void expect_identifier(const Toml& node) {
  if (!is_identifier(node.name)) {
    node.place.refuse("'{}' is not a valid name: use letters, digits and underscores", node.name);
  }
}

}  // namespace ccsflow
