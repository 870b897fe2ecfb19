#include "workflow/template.hpp"

#include <algorithm>

#include "ccsflow/table.hpp"

namespace ccsflow {
namespace {

/// The references in what stands between a pair of braces; none if it is anything else.
std::vector<Reference> parse_options(std::string_view text) {
  std::vector<Reference> options;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find("??", start), text.size());
    auto reference = parse_reference(trim(text.substr(start, end - start)));
    if (!reference) return {};
    options.push_back(std::move(*reference));
    start = end + 2;
  }
  return options;
}

}  // namespace

const Strings& reserved_roots() {
  static const Strings roots = {"params", "steps", "checks", "in", "out", "task", "run"};
  return roots;
}

std::optional<Reference> parse_reference(std::string_view text) {
  using Kind = Reference::Kind;
  const Strings words = split(text, '.');
  if (words.size() < 2 || std::ranges::count(text, '.') + 1 != std::ssize(words) ||
      !std::ranges::all_of(words, is_identifier)) {
    return std::nullopt;
  }
  if (words[0] == "in" && words.size() > 3 && words[2] != "in") {
    auto label = parse_reference(text.substr(words[0].size() + words[1].size() + 2));
    if (label) label->along = words[1];
    return label;
  }
  Reference reference{Kind::kColumn, std::string(text), words[0],
                      std::string(text.substr(words[0].size() + 1))};
  if (words[0] == "params") reference.kind = Kind::kParameter;
  if (words[0] == "run") reference.kind = Kind::kRun;
  if (words[0] == "in") reference.kind = Kind::kInput;
  if (words[0] == "out") reference.kind = Kind::kOutput;
  if (words[0] == "task") reference.kind = Kind::kTask;
  if (words[0] == "steps" || words[0] == "checks") {
    reference.kind = words[0] == "steps" ? Kind::kStep : Kind::kCheck;
    reference.owner = words[1];
    reference.name.erase(0, words[1].size() + 1);
  }
  return reference;
}

std::string Template::source() const {
  std::string text;
  for (const Part& part : parts) text += part.text;
  return text;
}

std::vector<Reference> Template::references() const {
  std::vector<Reference> all;
  for (const Part& part : parts) all.insert(all.end(), part.options.begin(), part.options.end());
  return all;
}

Template parse_template(std::string_view text, const Place& place) {
  Template result{{}, place};
  const auto add_literal = [&](std::string_view literal) {
    if (literal.empty()) return;
    if (result.parts.empty() || !result.parts.back().options.empty()) result.parts.emplace_back();
    result.parts.back().text += literal;
  };
  std::size_t done = 0;
  for (std::size_t open = text.find('{'); open != text.npos; open = text.find('{', open + 1)) {
    const std::size_t close = text.find_first_of("{}", open + 1);
    if (close == text.npos || text[close] == '{' || (open > 0 && text[open - 1] == '$')) continue;
    std::vector<Reference> options = parse_options(text.substr(open + 1, close - open - 1));
    if (options.empty()) continue;
    const std::string_view whole = text.substr(open, close + 1 - open);
    const bool doubled =
        open > done && text[open - 1] == '{' && text.substr(close).starts_with("}}");
    add_literal(text.substr(done, open - done - (doubled ? 1 : 0)));
    if (doubled) {
      add_literal(whole);
    } else {
      result.parts.push_back({std::string(whole), std::move(options)});
    }
    done = close + (doubled ? 2 : 1);
  }
  add_literal(text.substr(done));
  return result;
}

}  // namespace ccsflow
