#pragma once

#include <functional>

#include "workflow/template.hpp"

namespace ccsflow {

/// A `when` or `where` expression: names, 'text', ==, !=, !, &&, ||, any() and brackets. A name
/// alone is true unless it has no value, is empty or is "false".
struct Condition {
  enum class Operator {
    kLiteral,
    kName,
    kNot,
    kAnd,
    kOr,
    kEqual,
    kAny,    ///< its operand holds for some row of `name`, which the checker picks
    kChoice  ///< pairs of a condition and a value, which stand for a named value's entries
  };
  /// Gives "" for a name with no value, and nothing for one whose value is not known yet.
  using LookUp = std::function<std::optional<std::string>(const Reference&)>;
  /// Answers a kAny node.
  using AnyRow = std::function<std::optional<bool>(const Condition&)>;

  Operator op = Operator::kLiteral;
  std::string literal = "true";
  std::optional<Reference> name{};
  std::vector<Condition> operands{};
  Place place{};

  /// Nothing if the answer depends on a value that is not known yet.
  std::optional<bool> holds(const LookUp& look_up, const AnyRow& any_row = {}) const;
  bool is_always() const { return op == Operator::kLiteral && literal == "true"; }
  /// Calls `visit` on this node and all below it.
  void walk(const std::function<void(const Condition&)>& visit) const;
};

Condition parse_condition(std::string_view text, const Place& place);
Condition both(const Condition& first, const Condition& second);
Condition negated(const Condition& condition);

}  // namespace ccsflow
