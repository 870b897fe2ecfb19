#include "workflow/condition.hpp"

#include "ccsflow/table.hpp"

namespace ccsflow {
namespace {

using Operator = Condition::Operator;

class ConditionParser {
 public:
  ConditionParser(std::string_view text, Place place)
      : whole_(text), rest_(text), place_(std::move(place)) {}

  Condition parse() {
    constexpr std::size_t kLongest = 2000;  // bounds the recursion
    if (whole_.size() > kLongest) {
      place_.refuse("a condition is limited to {} characters", kLongest);
    }
    Condition condition = chain(Operator::kOr);
    if (!trim(rest_).empty()) fail("an operator");
    return condition;
  }

 private:
  [[noreturn]] void fail(const char* expected) const {
    place_.refuse("in the condition \"{}\", expected {} at \"{}\"", whole_, expected, rest_);
  }

  bool take(std::string_view token) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  Condition node(Operator op, std::vector<Condition> operands) const {
    return {.op = op, .operands = std::move(operands), .place = place_};
  }

  Condition chain(Operator op) {
    std::vector<Condition> operands;
    do {
      operands.push_back(op == Operator::kOr ? chain(Operator::kAnd) : comparison());
    } while (take(op == Operator::kOr ? "||" : "&&"));
    return operands.size() == 1 ? operands[0] : node(op, std::move(operands));
  }

  Condition comparison() {
    Condition left = operand();
    if (take("==")) return node(Operator::kEqual, {left, operand()});
    if (take("!=")) return node(Operator::kNot, {node(Operator::kEqual, {left, operand()})});
    return left;
  }

  std::string up_to(std::size_t end) {
    std::string token(rest_.substr(0, end));
    rest_.remove_prefix(token.size());
    return token;
  }

  Condition operand() {
    if (take("!")) return node(Operator::kNot, {operand()});
    for (const auto& [open, close] : {std::pair{"(", ")"}, {"{", "}"}}) {
      if (!take(open)) continue;
      Condition inner = chain(Operator::kOr);
      if (!take(close)) fail(close);
      return inner;
    }
    Condition leaf{.place = place_};
    for (const char* quote : {"'", "\""}) {
      if (!take(quote)) continue;
      leaf.literal = up_to(rest_.find(quote));
      if (!take(quote)) fail(quote);
      return leaf;
    }
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" \t\n()}!=&|"));
    leaf.name = parse_reference(word);
    const bool number = !word.empty() && word.find_first_not_of("-.0123456789") == word.npos;
    if (!leaf.name && !number && word != "true" && word != "false") fail("a name or 'text'");
    if (leaf.name) leaf.op = Operator::kName;
    leaf.literal = up_to(word.size());
    return leaf;
  }

  std::string_view whole_;
  std::string_view rest_;
  Place place_;
};

std::optional<std::string> value_of(const Condition& node, const Condition::LookUp& look_up) {
  if (node.op == Operator::kLiteral) return node.literal;
  if (node.op == Operator::kName) return look_up(*node.name);
  const auto truth = node.holds(look_up);
  return truth ? std::optional<std::string>(*truth ? "true" : "false") : std::nullopt;
}

}  // namespace

std::optional<bool> Condition::holds(const LookUp& look_up) const {
  if (op == Operator::kLiteral || op == Operator::kName) {
    const auto value = value_of(*this, look_up);
    return value ? std::optional(!value->empty() && *value != "false") : std::nullopt;
  }
  if (op == Operator::kEqual) {
    const auto left = value_of(operands[0], look_up);
    const auto right = value_of(operands[1], look_up);
    return left && right ? std::optional(*left == *right) : std::nullopt;
  }
  if (op == Operator::kNot) {
    const auto truth = operands[0].holds(look_up);
    return truth ? std::optional(!*truth) : std::nullopt;
  }
  const bool decisive = op == Operator::kOr;
  bool unknown = false;
  for (const Condition& operand : operands) {
    const auto truth = operand.holds(look_up);
    if (truth == decisive) return decisive;
    unknown = unknown || !truth;
  }
  return unknown ? std::nullopt : std::optional(!decisive);
}

void Condition::walk(const std::function<void(Condition&)>& visit) {
  visit(*this);
  for (Condition& operand : operands) operand.walk(visit);
}

Condition parse_condition(std::string_view text, const Place& place) {
  return ConditionParser(text, place).parse();
}

}  // namespace ccsflow
