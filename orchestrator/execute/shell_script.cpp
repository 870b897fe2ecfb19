#include "execute/shell_script.hpp"

#include <algorithm>
#include <deque>

#include "ccsflow/table.hpp"

namespace ccsflow {
namespace {

enum class Quoting {
  kBare,
  kDouble,
  kSingle,
  kAnsi,
  kComment,
  kArithmetic,
  kDocument,
  kLiteralDocument
};

/// Follows bash's quoting through the literal parts of a script.
class QuotingTracker {
 public:
  Quoting current() const { return stack_.back(); }

  void read(std::string_view text) {
    for (rest_ = text; !rest_.empty();) {
      const std::string_view before = rest_;
      step();
      if (rest_.size() == before.size()) rest_.remove_prefix(1);
      previous_ = before[before.size() - rest_.size() - 1];
    }
    previous_ = 'x';  // a value follows
  }

 private:
  struct Document {
    std::string end;
    bool literal;
  };

  bool take(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }
  bool open(std::string_view token, Quoting quoting) {
    if (!take(token)) return false;
    stack_.push_back(quoting);
    return true;
  }
  bool close(std::string_view token) {
    if (stack_.size() == 1 || !take(token)) return false;
    stack_.pop_back();
    return true;
  }
  bool escape() {
    if (!take("\\")) return false;
    rest_.remove_prefix(std::min<std::size_t>(1, rest_.size()));
    return true;
  }
  bool expansion() {
    return escape() || open("$((", Quoting::kArithmetic) || open("$(", Quoting::kBare);
  }

  bool document_start() {
    if (take("<<<")) return true;
    if (!take("<<")) return false;
    take("-");
    while (take(" ")) continue;
    std::string word(rest_.substr(0, rest_.find_first_of(" \t\n;|&<>()")));
    rest_.remove_prefix(word.size());
    const bool literal =
        std::erase_if(word, [](char c) { return c == '\'' || c == '"' || c == '\\'; }) > 0;
    documents_.push_back({word, literal});
    return true;
  }

  bool document_end() {
    const std::string_view line = rest_.substr(0, rest_.find('\n'));
    if (previous_ != '\n' || trim(line) != documents_.front().end) return false;
    documents_.pop_front();
    return close(line);
  }

  bool bare() {
    const bool word_start = std::string_view(" \t\n;|&(").find(previous_) != std::string_view::npos;
    const bool in_document = std::ranges::count(stack_, Quoting::kDocument) > 0;
    if (!documents_.empty() && !in_document &&
        open("\n", documents_.front().literal ? Quoting::kLiteralDocument : Quoting::kDocument)) {
      return true;
    }
    return expansion() || open("$'", Quoting::kAnsi) || open("'", Quoting::kSingle) ||
           open("\"", Quoting::kDouble) || (word_start && open("#", Quoting::kComment)) ||
           open("((", Quoting::kArithmetic) || open("(", Quoting::kBare) || close(")") ||
           document_start();
  }

  bool step() {
    switch (current()) {
      case Quoting::kBare:
        return bare();
      case Quoting::kDouble:
        return expansion() || close("\"");
      case Quoting::kSingle:
        return close("'");
      case Quoting::kAnsi:
        return escape() || close("'");
      case Quoting::kArithmetic:
        return close("))") || open("(", Quoting::kBare);
      case Quoting::kDocument:
        return document_end() || expansion();
      case Quoting::kLiteralDocument:
        return document_end();
      case Quoting::kComment:
        return rest_.starts_with('\n') && close("") && bare();
    }
    return false;
  }

  std::string_view rest_;
  char previous_ = '\n';
  std::vector<Quoting> stack_{Quoting::kBare};
  std::deque<Document> documents_;
};

}  // namespace

std::string render_script(const Template& script,
                          const std::function<Strings(const Reference&)>& values_of) {
  std::string variables;
  std::string body;
  QuotingTracker quoting;
  int count = 0;
  for (const Template::Part& part : script.parts) {
    if (part.options.empty()) {
      quoting.read(part.text);
      body += part.text;
      continue;
    }
    const Strings values = values_of(part.options[0]);
    const std::string joined = fmt::to_string(fmt::join(values, " "));
    const Quoting context = quoting.current();
    if (context == Quoting::kComment) {
      body += part.text;
    } else if (std::ranges::all_of(values, is_plain_word) ||
               (context == Quoting::kLiteralDocument && joined.find('\n') == joined.npos)) {
      body += joined;
    } else if (context == Quoting::kLiteralDocument || context == Quoting::kArithmetic) {
      script.place.refuse(
          "{} is '{}', which cannot stand safely in {}", part.text, joined,
          context == Quoting::kArithmetic ? "arithmetic" : "a quoted here-document");
    } else {
      const std::string name = fmt::format("ccsflow_value_{}", ++count);
      variables += fmt::format("{}=({})\n", name, shell_join(values));
      const std::string text = "${" + name + "[*]}";
      body += context == Quoting::kBare     ? "\"${" + name + "[@]}\""
              : context == Quoting::kSingle ? "'\"" + text + "\"'"
              : context == Quoting::kAnsi   ? "'\"" + text + "\"$'"
                                            : text;
    }
  }
  return variables + body + (body.ends_with('\n') ? "" : "\n");
}

}  // namespace ccsflow
