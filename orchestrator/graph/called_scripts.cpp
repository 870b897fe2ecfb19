#include "graph/called_scripts.hpp"

#include <fcntl.h>

#include <array>

namespace ccsflow {
namespace {

/// Whether `program` takes the file `word`, which comes after the word `before`, for its code.
bool interprets(const std::string& program, const std::string& before, const std::string& word,
                bool is_first_operand) {
  static const Strings interpreters = {"bash",    "sh",   "dash",  "zsh",  "source",
                                       "python",  "perl", "ruby",  "node", "lua",
                                       "Rscript", "R",    "julia", "java"};
  static const Strings suffixes = {".sh", ".bash", ".py", ".pl", ".rb",
                                   ".js", ".R",    ".r",  ".jl", ".jar"};
  if (program.ends_with("awk") || program == "sed") return before == "-f";
  // The version is no part of the name: python3.11.
  const std::string name = program.substr(0, program.find_last_not_of("0123456789.") + 1);
  return (program == "." || contains(interpreters, name)) &&
         (is_first_operand || contains(suffixes, fs::path(word).extension().native()));
}

/// Fills in placeholders and variables. What is not known stays, and so matches no file.
std::string expand_word(std::string_view word, const Strings& values, const StringMap& variables) {
  std::string text;
  if (word.starts_with("~/")) {
    text = environment("HOME");
    word.remove_prefix(1);
  }
  while (!word.empty()) {
    const std::size_t brace = word.starts_with("${") ? 1 : 0;
    const std::size_t length = word[0] == '$' ? variable_name_length(word.substr(1 + brace)) : 0;
    std::size_t used = 1;
    if (word[0] == ShellSyntax::kMark) {
      used = word.find(ShellSyntax::kMark, 1) + 1;
      text += values.at(std::stoul(std::string(word.substr(1, used - 2))));
    } else if (length > 0 && (brace == 0 || word.substr(2 + length).starts_with('}'))) {
      const std::string name(word.substr(1 + brace, length));
      // The task's own folder is not the one that ccsflow was started in.
      const std::string value = variables.contains(name) ? variables.at(name)
                                : name == "PWD"          ? ""
                                                         : environment(name.c_str());
      text += value.empty() ? "$" + name : value;
      used = 1 + length + 2 * brace;
    } else {
      text += word[0];
    }
    word.remove_prefix(used);
  }
  return text;
}

/// For each placeholder, its value if that is one piece of text.
Strings placeholder_values(const Task& task) {
  Strings values;
  for (const Template::Part& part : task.step->run.parts) {
    if (part.options.empty()) continue;
    std::string& text = values.emplace_back(part.text);
    for (const auto& [name, value] : task.parameters) {
      if (part.options[0].kind == Reference::Kind::kParameter && name == part.options[0].name &&
          value->items.size() == 1) {
        text = value->items[0];
      }
    }
  }
  return values;
}

}  // namespace

CalledScripts::Kind CalledScripts::kind_of(const std::string& path) {
  const auto [entry, fresh] = kinds_.try_emplace(path, Kind::kNoFile);
  std::error_code absent;
  if (!fresh || !fs::is_regular_file(path, absent)) return entry->second;
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 4> head{};
  if (::read(file.get(), head.data(), head.size()) < 0) return entry->second;
  // Some file systems mark every file as executable.
  const std::string_view magic(head.data(), head.size());
  const bool runs =
      ::access(path.c_str(), X_OK) == 0 && (magic.starts_with("#!") || magic == "\177ELF");
  return entry->second = runs ? Kind::kProgram : Kind::kFile;
}

void CalledScripts::add_called(const Strings& words, const fs::path& folder, Strings& found) {
  // Any other command that is given a program, as xargs and timeout are, is taken to run it.
  if (contains({"cp", "mv", "ln", "rm", "install", "chmod", "touch", "tee"}, words[0])) return;
  std::string program;  // the latest word that is not an option
  std::string interpreter;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const bool is_option = words[i].starts_with('-');
    const std::string word = is_option ? words[i].substr(words[i].find('=') + 1) : words[i];
    const std::string& before = words[i == 0 ? 0 : i - 1];
    const fs::path path = folder / word;
    const Kind kind = path.is_absolute() ? kind_of(path) : Kind::kNoFile;
    const bool by_path = word.find('/') != word.npos && (i == 0 || kind == Kind::kProgram);
    if (kind != Kind::kNoFile && !contains(found, path.native()) &&
        (by_path || interprets(interpreter, before, word, program == interpreter))) {
      found.push_back(path);
    }
    if (is_option) continue;
    program = fs::path(word).filename();
    if (interprets(program, "-f", "", true) && (program != "." || i == 0)) interpreter = program;
  }
}

Strings CalledScripts::of(const Task& task) {
  if (task.step->stage) return {};
  const auto [commands, fresh] = commands_.try_emplace(task.step);
  if (fresh) commands->second = parse_shell(task.step->run).commands;
  const Strings values = placeholder_values(task);
  StringMap variables;
  fs::path folder;
  Strings found;
  for (const Strings& command : commands->second) {
    Strings words;
    for (const std::string& written : command) {
      const std::size_t name = variable_name_length(written);
      if (name > 0 && written.substr(name).starts_with('=')) {
        variables[written.substr(0, name)] =
            expand_word(written.substr(name + 1), values, variables);
        continue;
      }
      // A word with spaces may be a command of its own, as after bash -c.
      const Strings inner = split(words.emplace_back(expand_word(written, values, variables)), ' ');
      if (inner.size() > 1) add_called(inner, folder, found);
    }
    if (words.size() == 2 && words[0] == "cd") folder /= words[1];
    if (!words.empty()) add_called(words, folder, found);
  }
  return found;
}

}  // namespace ccsflow
