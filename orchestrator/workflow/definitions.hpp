#pragma once

#include <map>

#include "workflow/workflow.hpp"

namespace ccsflow {

/// The names that a workflow gives to its own values: {let.NAME}, a part's {inputs.NAME} and
/// {parts.PART.OUTPUT}, and scopes.
///
/// Each is replaced by its definition while the steps are parsed, so the checker, the graph and a
/// task's key never meet one. What a name means depends on the file in which it is written: a part
/// sees its inputs, its own steps and what the workflow shares, and nothing of other parts.
class Definitions {
 public:
  explicit Definitions(const Toml& document);

  /// The entries of a value that is text, `{ value, when, where }`, or a list of those.
  std::vector<Binding> bindings(const Toml& value) const;
  /// The entries that `text` stands for: one, unless it uses a name that has several.
  std::vector<Binding> bindings(const std::string& name, const Template& text) const;
  /// The condition under `key`; true if there is none.
  Condition condition(const Toml& table, const char* key) const;
  /// The tables and columns of a step's `each`.
  Strings scopes(const Toml& step) const;

  bool defines(const Reference& reference, const Place& place) const;
  /// Every name that is defined, to suggest the nearest.
  Strings names() const;
  Strings scope_names() const { return names_of(document_.entries("scopes")); }

 private:
  /// The definitions being replaced, outermost first.
  using Trail = std::vector<const Toml*>;

  const Toml* part_at(const Place& place) const;
  const Toml* find(const Reference& reference, const Place& place) const;
  const Toml* find_input(const Toml& part, const Strings& words, const Place& place) const;
  const Toml* find_output(const std::string& part, const std::string& output) const;
  void expect_visible(const Reference& reference, const Place& place) const;

  std::vector<Binding> entries(const Toml& value, const Trail& trail) const;
  std::vector<Binding> follow(const Toml& definition, Trail trail) const;
  std::vector<Binding> replace(const Template& text, const Trail& trail) const;
  std::vector<Binding> replace(const Template::Part& part, const Place& place,
                               const Trail& trail) const;
  void replace(Condition& condition, const Trail& trail) const;
  Condition condition(const Toml& table, const char* key, const Trail& trail) const;

  const Toml& document_;
  mutable std::size_t replacements_ = 0;
};

}  // namespace ccsflow
