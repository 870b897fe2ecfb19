#include "execute/shell_script.hpp"

#include <algorithm>

#include "graph/shell_syntax.hpp"

namespace ccsflow {
namespace {

using Quoting = ShellContext::Quoting;

/// Holds values in variables, which are set before the script's first line.
class ValueVariables {
 public:
  /// Expands to the value as one word, whether it stands bare, in double quotes, in a pattern or in
  /// a here-document: $0 is always set, and the inner quotes count in each of those places.
  std::string expansion_of(const std::string& value) {
    // Exported, so that a function has them in a child shell too. The environment's size is
    // limited, and a child that lacks a variable stops at the question mark.
    constexpr std::size_t kMaxExported = 100'000;
    const std::string name = fmt::format("ccsflow_value_{}", ++count_);
    const std::string assignment = fmt::format("{}={}\n", name, shell_quote(value));
    assignments_ +=
        (assignments_.size() + assignment.size() < kMaxExported ? "export " : "") + assignment;
    return "${0+\"${" + name + "?}\"}";
  }

  const std::string& assignments() const { return assignments_; }

 private:
  std::string assignments_;
  int count_ = 0;
};

/// Where the value cannot stand, if it cannot.
const char* unsafe_place(const ShellContext& context, const std::string& value) {
  // Arithmetic runs the commands in a subscript, however the text was quoted.
  const bool runs_commands = value.find_first_of("$`", value.find('[')) != value.npos;
  if (context.quoting == Quoting::kArithmetic || (context.evaluated && runs_commands)) {
    return "arithmetic";
  }
  if (context.quoting == Quoting::kUnclear) {
    return "this place; set a variable to it on a line of its own, and check the script's quotes";
  }
  const bool breaks_line = value.find('\n') != value.npos || value.starts_with('\t');
  return context.quoting == Quoting::kLiteralDocument && breaks_line ? "a quoted here-document"
                                                                     : nullptr;
}

std::string text_for(const Strings& values, const std::string& joined, const ShellContext& context,
                     ValueVariables& variables) {
  switch (context.quoting) {
    case Quoting::kLiteralDocument:
      return joined;
    case Quoting::kSingle:
      return "'" + variables.expansion_of(joined) + "'";
    case Quoting::kAnsi:
      return "'" + variables.expansion_of(joined) + "$'";
    default:
      break;
  }
  if (context.quoting != Quoting::kBare || context.one_word) return variables.expansion_of(joined);
  Strings words;
  for (const std::string& value : values) words.push_back(variables.expansion_of(value));
  return fmt::to_string(fmt::join(words, " "));
}

std::ptrdiff_t count_lines(const std::string& text, const Strings& wanted) {
  return std::ranges::count_if(split(text, '\n'), [&](const std::string& line) {
    return contains(wanted, line.substr(std::min(line.find_first_not_of('\t'), line.size())));
  });
}

}  // namespace

std::string render_script(const Template& script,
                          const std::function<Strings(const Reference&)>& values_of) {
  const ShellSyntax syntax = parse_shell(script);
  auto next_context = syntax.placeholders.begin();
  ValueVariables variables;
  std::string body;
  for (const Template::Part& part : script.parts) {
    if (part.options.empty()) {
      body += part.text;
      continue;
    }
    const ShellContext& context = *next_context++;
    const Strings values = values_of(part.options[0]);
    const std::string joined = fmt::to_string(fmt::join(values, " "));
    const bool needs_joining =
        context.one_word && context.quoting == Quoting::kBare && values.size() != 1;
    if (context.quoting == Quoting::kComment) {
      body += part.text;
    } else if (std::ranges::all_of(values, is_plain_word) && !context.joins && !needs_joining) {
      body += joined;
    } else if (const char* place = unsafe_place(context, joined)) {
      script.place.refuse("{} is '{}', which cannot stand safely in {}", part.text, joined, place);
    } else {
      body += text_for(values, joined, context, variables);
    }
  }
  if (count_lines(body, syntax.document_ends) !=
      count_lines(script.source(), syntax.document_ends)) {
    script.place.refuse("a value would end a here-document early; give that another delimiter");
  }
  return variables.assignments() + body + (body.ends_with('\n') ? "" : "\n");
}

}  // namespace ccsflow
