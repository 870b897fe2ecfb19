#pragma once

#include <functional>

#include "workflow/template.hpp"

namespace ccsflow {

/// A `when` expression: names, 'text', ==, !=, !, &&, || and brackets. A name alone is true unless
/// it has no value, is empty or is "false".
struct Condition {
  enum class Operator { kLiteral, kName, kNot, kAnd, kOr, kEqual };
  /// Gives "" for a name with no value, and nothing for one whose value is not known yet.
  using LookUp = std::function<std::optional<std::string>(const Reference&)>;

  Operator op = Operator::kLiteral;
  std::string literal = "true";
  std::optional<Reference> name{};
  std::vector<Condition> operands{};
  Place place{};

  /// Nothing if the answer depends on a value that is not known yet.
  std::optional<bool> holds(const LookUp& look_up) const;
  /// Calls `visit` on this node and all below it.
  void walk(const std::function<void(Condition&)>& visit);
};

Condition parse_condition(std::string_view text, const Place& place);

}  // namespace ccsflow
