#include "catalog/plugins.hpp"
#include "cli/request.hpp"
#include "support/layout.hpp"
#include "workflow/document.hpp"

namespace ccsflow {
namespace {

Strings stage_names() {
  Plugins plugins;
  Strings names;
  for (const std::string& plugin : plugins.names()) {
    for (const StageInfo& stage : plugins.plugin(plugin).stages) names.push_back(stage.full_name());
  }
  return names;
}

/// What may follow the finished words `before`. With nothing, the shell offers file names.
Strings candidates(Strings before, const std::string& partial) {
  if (before.empty()) return names_of(commands());
  const Command* command = find_named(commands(), before[0]);
  if (!command) return {};
  before.erase(before.begin());
  const bool takes_workflow = contains({"run", "plan", "doctor"}, command->name);
  if (before.empty() && !partial.starts_with('-')) {
    return takes_workflow             ? shipped_workflows()
           : command->name == "stage" ? stage_names()
                                      : Strings{};
  }
  Options options = command->options;
  if (!before.empty() && takes_workflow) options = request_options(*command, {before[0]});
  if (!before.empty() && command->name == "stage") options = stage_options(before[0]);
  Strings spellings{"--help"};
  for (const Option& option : options) {
    if (!before.empty() && option.spelling == before.back() && !partial.starts_with('-')) {
      std::string choices = option.value;
      std::erase_if(choices, [](char c) { return c == '[' || c == ']'; });
      return choices.find('|') == choices.npos ? Strings{} : split(choices, '|');
    }
    spellings.push_back(option.spelling);
  }
  return partial.starts_with('-') ? spellings : Strings{};
}

int complete(const Command& command, const Strings& words) {
  if (words.size() >= 2 && words[0] == "--words") {
    for (const std::string& word : candidates({words.begin() + 1, words.end() - 1}, words.back())) {
      if (word.starts_with(words.back())) fmt::print("{}\n", word);
    }
  } else if (command.parse(words, 0)) {
    fmt::print("{}", read_user_file(layout::prefix() / "share/bash-completion/completions/ccsflow",
                                    1U << 20U));
  }
  return kExitSuccess;
}

}  // namespace

Command completion_command() {
  return {"completion",
          "",
          "Print the completion script for bash and zsh: source <(ccsflow completion)",
          {},
          complete};
}

}  // namespace ccsflow
