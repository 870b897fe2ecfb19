// A recursive-descent reader of bash. It follows quotes, substitutions, here-documents and the few
// compound commands that change what a bracket or a word means, and passes over the rest.

#include "graph/shell_syntax.hpp"

namespace ccsflow {
namespace {

using Quoting = ShellContext::Quoting;
constexpr char kMark = ShellSyntax::kMark;

struct Unmatched {};

bool is_one_of(char c, std::string_view characters) {
  return characters.find(c) != std::string_view::npos;
}

bool is_assignment(std::string_view word) {
  const std::size_t name = variable_name_length(word);
  return name > 0 && (word.substr(name).starts_with('=') || word.substr(name).starts_with("+=") ||
                      (word.substr(name).starts_with('[') && word.find("]=") != word.npos));
}

class ShellParser {
 public:
  ShellParser(std::string_view text, ShellSyntax& syntax, int depth, bool in_backticks)
      : text_(text), syntax_(syntax), depth_(depth), in_backticks_(in_backticks) {}

  /// Reads to the end, or if `nested`, to the closing bracket.
  void commands(bool nested) {
    enter();
    Commands list;
    while (!at_end()) {
      if (take_any(" \t") || take("\\\n") || (list.in_test && take_any("&|()<>"))) continue;
      if (take("#")) {
        literal(text_.find('\n', at_), Quoting::kComment);
      } else if (take(")")) {
        if (!std::exchange(list.in_pattern, false)) {
          if (!nested) throw Unmatched{};
          nested = false;
          break;
        }
        list.words.clear();
      } else if (!redirection(list) && !separator(list)) {
        command_word(list);
      }
    }
    if (nested) throw Unmatched{};
    end_command(list);
    --depth_;
  }

 private:
  /// The state of one list of commands.
  struct Commands {
    Strings words{};
    int open_cases = 0;
    bool in_pattern = false;  ///< of a case, where ')' closes nothing
    bool in_test = false;     ///< between [[ and ]]
  };

  struct Document {
    std::string end;
    bool literal;
    bool strips_tabs;
  };

  bool at_end() const { return at_ >= text_.size(); }
  bool sees(std::string_view token) const { return text_.substr(at_).starts_with(token); }
  bool sees_any(std::string_view characters) const {
    return !at_end() && is_one_of(text_[at_], characters);
  }
  bool take(std::string_view token) {
    if (!sees(token)) return false;
    at_ += token.size();
    return true;
  }
  bool take_any(std::string_view characters) {
    return sees_any(characters) && take({&text_[at_], 1});
  }
  void skip_blanks() {
    while (take_any(" \t")) continue;
  }
  void enter() {
    constexpr int kMaxDepth = 200;
    if (++depth_ > kMaxDepth) throw Unmatched{};
  }

  bool follows_variable() const {
    std::size_t start = at_;
    while (start > 0 && (std::isalnum(static_cast<unsigned char>(text_[start - 1])) != 0 ||
                         text_[start - 1] == '_')) {
      --start;
    }
    return start > 0 && is_one_of(text_[start - 1], "$~");
  }

  /// Takes one character or placeholder, and returns it as it stands in a word.
  std::string character(ShellContext context) {
    if (at_end()) throw Unmatched{};
    if (text_[at_] != kMark) return {text_[at_++]};
    const bool bare = context.quoting == Quoting::kBare;
    if (bare || context.quoting == Quoting::kDouble) context.joins |= follows_variable();
    ++at_;
    context.joins |= bare && sees_any("<>");
    syntax_.placeholders.push_back(context);
    return kMark + std::to_string(syntax_.placeholders.size() - 1) + kMark;
  }

  std::string literal(std::size_t end, Quoting quoting) {
    std::string text;
    while (at_ < std::min(end, text_.size())) text += character({quoting});
    return text;
  }

  /// Takes what starts with a backslash, a dollar or a backtick, if anything does.
  bool expansion(std::string& word, bool in_double) {
    const std::size_t start = at_;
    if (take("\\")) {
      if (!at_end() && !take("\n")) word += character({Quoting::kUnclear});
      return true;
    }
    if (take("$((")) {
      arithmetic('(', ')', 2);
    } else if (take("$[")) {
      arithmetic('[', ']', 1);
    } else if (take("$(")) {
      commands(true);
    } else if (take("${")) {
      parameter(in_double);
    } else if (take("`")) {
      backticks(in_double);
    } else if (!take("$$")) {
      return false;
    }
    std::ranges::replace_copy(text_.substr(start, at_ - start), std::back_inserter(word), kMark,
                              '$');
    return true;
  }

  /// Takes a quoted string, if one starts here.
  bool quotes(std::string& word, ShellContext context) {
    if (take("'")) {
      context.quoting = Quoting::kSingle;
      while (!take("'")) word += character(context);
    } else if (take("$'")) {
      context.quoting = Quoting::kAnsi;
      while (!take("'")) {
        word += character(take("\\") ? ShellContext{.joins = true} : context);
      }
    } else if (take("\"")) {
      context.quoting = Quoting::kDouble;
      while (!take("\"")) {
        if (!expansion(word, true)) word += character(context);
      }
    } else {
      return false;
    }
    return true;
  }

  void arithmetic(char open, char close, int depth) {
    enter();
    for (std::string ignored; depth > 0;) {
      if (expansion(ignored, true)) continue;
      const char next = character({Quoting::kArithmetic})[0];
      depth += next == open ? 1 : next == close ? -1 : 0;
    }
    --depth_;
  }

  void parameter(bool in_double) {
    enter();
    const ShellContext context{.quoting = in_double ? Quoting::kDouble : Quoting::kBare,
                               .evaluated = true};
    for (std::string ignored; !take("}");) {
      if (in_double && (take("'") || take("$'"))) {
        // These quote in a pattern, and are text in a default.
        while (!take("'")) character({Quoting::kUnclear});
      } else if (!expansion(ignored, in_double) && !quotes(ignored, context)) {
        character(context);
      }
    }
    --depth_;
  }

  void backticks(bool in_double) {
    std::string inner;
    while (!take("`")) {
      if (take("\\") && !sees_any(in_double ? "$`\\\"" : "$`\\")) inner += '\\';
      if (at_end()) throw Unmatched{};
      inner += text_[at_++];
    }
    ShellParser(inner, syntax_, depth_, true).commands(false);
  }

  std::string word(ShellContext context, bool may_assign = false) {
    std::string text;
    while (!at_end() && !sees_any(" \t\n;&|()<>")) {
      if (text_[at_] == kMark || sees_any("'\"$")) {
        context.one_word |= may_assign && is_assignment(text);
        context.evaluated |= text.find('[') != text.npos;
      }
      if (expansion(text, false) || quotes(text, context)) continue;
      const bool opens_pattern = sees_any("@!*+?");
      text += character(context);
      if (opens_pattern && take("(")) commands(true);
    }
    return text;
  }

  void command_word(Commands& list) {
    Strings& words = list.words;
    const bool declares =
        !words.empty() && contains({"declare", "typeset", "local", "export", "readonly"}, words[0]);
    const std::size_t start = at_;
    std::string text = word({.quoting = Quoting::kBare,
                             .one_word = list.in_test,
                             .joins = list.in_test && !words.empty() && words.back() == "=~",
                             .evaluated = list.in_test || (!words.empty() && words[0] == "let")},
                            declares || std::ranges::all_of(words, is_assignment));
    const std::string_view written = text_.substr(start, at_ - start);
    const bool first = words.empty();
    if (first && written == "esac" && list.open_cases > 0) {
      --list.open_cases;
      list.in_pattern = false;
    } else if (list.in_pattern || list.in_test) {
      list.in_test = list.in_test && written != "]]";
      words = {std::move(text)};
      if (written == "]]") words.clear();
    } else if (first && written == "case") {
      case_header();
      ++list.open_cases;
      list.in_pattern = true;
    } else if (first && written == "[[") {
      list.in_test = true;
    } else if (written == "{" && !first && words[0] == "function") {
      words.clear();
    } else if (!first ||
               !contains({"if", "then", "elif", "else", "while", "until", "do", "!", "{", "time"},
                         written)) {
      words.push_back(std::move(text));
    }
  }

  void case_header() {
    skip_blanks();
    word({.quoting = Quoting::kBare, .one_word = true});
    while (take_any(" \t\n")) continue;
    if (!take("in")) throw Unmatched{};
  }

  void end_command(Commands& list) {
    if (!list.words.empty() && !list.in_pattern && !list.in_test) {
      syntax_.commands.push_back(list.words);
    }
    list.words.clear();
  }

  bool separator(Commands& list) {
    const bool may_compute = list.words.empty() || list.words == Strings{"for"};
    if (!sees_any("\n;&|(")) return false;
    end_command(list);
    if (take("\n")) {
      for (const Document& document : std::exchange(documents_, {})) document_body(document);
    } else if (take(";;") || take(";&")) {
      list.in_pattern = list.open_cases > 0;
    } else if (!list.in_pattern && may_compute && take("((")) {
      arithmetic('(', ')', 2);
    } else if (!list.in_pattern && take("(")) {
      commands(true);
    } else {
      ++at_;
    }
    return true;
  }

  bool redirection(Commands& list) {
    if (take("<(") || take(">(")) {
      commands(true);
    } else if (take("<<<")) {
      skip_blanks();
      word({.quoting = Quoting::kBare, .one_word = true});
    } else if (take("<<")) {
      document_header();
    } else if (take(">") || take("&>")) {
      while (take_any(">&|")) continue;
      skip_blanks();
      word({Quoting::kBare});
    } else if (!take("<&") && !take("<")) {
      return false;
    } else if (list.words.empty()) {
      list.words.emplace_back("<");  // what follows is no command's name
    }
    return true;
  }

  void document_header() {
    const bool strips_tabs = take("-");
    skip_blanks();
    const std::size_t start = at_;
    const std::string end = word({});
    if (end.find(kMark) != end.npos) throw Unmatched{};
    syntax_.document_ends.push_back(end);
    documents_.push_back({end, end != text_.substr(start, at_ - start), strips_tabs});
  }

  void document_body(const Document& document) {
    const std::size_t start = at_;
    std::size_t end = text_.size();
    while (!at_end()) {
      const std::size_t line_start = at_;
      while (document.strips_tabs && take("\t")) continue;
      const std::string_view line = text_.substr(at_, text_.find('\n', at_) - at_);
      take(line);
      take("\n");
      if (line != document.end) continue;
      end = line_start;
      break;
    }
    ShellParser body(text_.substr(start, end - start), syntax_, depth_, in_backticks_);
    if (document.literal) {
      // Backticks drop a level of backslashes from all that is between them.
      body.literal(end, in_backticks_ ? Quoting::kUnclear : Quoting::kLiteralDocument);
    }
    for (std::string ignored; !body.at_end();) {
      if (!body.expansion(ignored, true)) body.character({Quoting::kDouble});
    }
  }

  std::string_view text_;
  ShellSyntax& syntax_;
  int depth_;
  bool in_backticks_;
  std::size_t at_ = 0;
  std::vector<Document> documents_;  ///< their bodies start on the next line
};

}  // namespace

std::size_t variable_name_length(std::string_view text) {
  const auto end = std::ranges::find_if_not(
      text, [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; });
  const auto length = static_cast<std::size_t>(end - text.begin());
  return is_identifier(text.substr(0, length)) ? length : 0;
}

ShellSyntax parse_shell(const Template& script) {
  std::string text;
  std::size_t count = 0;
  for (const Template::Part& part : script.parts) {
    if (part.options.empty()) {
      std::ranges::remove_copy(part.text, std::back_inserter(text), kMark);
    } else {
      text += kMark;
      ++count;
    }
  }
  ShellSyntax syntax;
  try {
    ShellParser(text, syntax, 0, false).commands(false);
  } catch (const Unmatched&) {
    syntax.placeholders.assign(count, {});
  }
  return syntax;
}

}  // namespace ccsflow
