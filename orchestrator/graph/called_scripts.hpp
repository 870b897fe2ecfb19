#pragma once

#include <map>

#include "graph/shell_syntax.hpp"
#include "graph/task_graph.hpp"

namespace ccsflow {

/// Finds the scripts and programs that a shell step calls by their paths, so that a change to one
/// changes the key. Other files that a script names, such as a log, are not looked at.
class CalledScripts {
 public:
  /// Absolute paths of existing files, in order of first appearance.
  Strings of(const Task& task);

 private:
  enum class Kind { kNoFile, kFile, kProgram };

  Kind kind_of(const std::string& path);
  /// Adds what one command calls. Relative paths count from `folder`, if that is known.
  void add_called(const Strings& words, const fs::path& folder, Strings& found);

  std::map<const Step*, std::vector<Strings>> commands_;
  std::map<std::string, Kind> kinds_;
};

}  // namespace ccsflow
