#pragma once

#include "workflow/template.hpp"

namespace ccsflow {

/// Where a placeholder stands in a bash script.
struct ShellContext {
  enum class Quoting {
    kBare,
    kDouble,  ///< or in a here-document that expands variables
    kSingle,
    kAnsi,
    kComment,
    kArithmetic,
    kLiteralDocument,
    kUnclear  ///< bash's reading depends on more than the parser follows
  };

  Quoting quoting = Quoting::kUnclear;
  bool one_word = false;  ///< bash takes no more than one word here, as in an assignment
  bool joins = false;  ///< even letters and digits would merge with their neighbour, as in $a{b.c}
  bool evaluated = false;  ///< the text may be taken for arithmetic, as by [[ -eq ]] or a subscript
};

/// As much of a script's structure as filling it in and finding its programs need.
struct ShellSyntax {
  /// In a word, this stands before and after the number of a placeholder.
  static constexpr char kMark = '\0';

  std::vector<ShellContext> placeholders;
  /// The words of each simple command, without their quotes or the targets of '>'.
  std::vector<Strings> commands;
  Strings document_ends;  ///< the lines that end here-documents
};

/// Never fails: in a script whose quotes or brackets do not match, every context is unclear.
ShellSyntax parse_shell(const Template& script);

/// The length of the variable's name that `text` starts with.
std::size_t variable_name_length(std::string_view text);

}  // namespace ccsflow
