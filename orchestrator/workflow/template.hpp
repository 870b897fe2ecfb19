#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/toml.hpp"

namespace ccsflow {

/// A dotted name: params.genome, sheet.Path, steps.align.bam, checks.reads.route, in.reads.
struct Reference {
  enum class Kind { kParameter, kColumn, kStep, kCheck, kInput, kOutput, kTask, kRun };

  Kind kind;
  std::string text;
  std::string owner;  ///< the table, step or check
  std::string name;
  /// In {in.beds.sheet.Sample_ID}, the input for each of whose files the value is wanted.
  std::string along{};
};

/// Any other first word is taken for the name of a table.
const Strings& reserved_roots();
std::optional<Reference> parse_reference(std::string_view text);

/// Text with {dotted.name} placeholders. {a.b ?? c.d} is the first of the two that has a value,
/// ${a.b} is left to the shell, and {{a.b}} stands for the text {a.b}.
struct Template {
  struct Part {
    std::string text;                  ///< as written; a placeholder's includes its braces
    std::vector<Reference> options{};  ///< empty for literal text
  };

  std::vector<Part> parts;
  Place place;

  std::string source() const;
  std::vector<Reference> references() const;
  bool is_one_placeholder() const { return parts.size() == 1 && !parts[0].options.empty(); }
};

Template parse_template(std::string_view text, const Place& place);

}  // namespace ccsflow
