#pragma once

#include <map>

#include "support/files.hpp"

namespace ccsflow {

struct Tool {
  Strings command;
  /// Stands for the tool in cache keys: its version, or its digest if it has no manifest.
  std::string identity;
};

/// Finds outside programs and their versions, as external_tools/tools/NAME.toml describes.
class Tools {
 public:
  /// Refuses a tool that is missing or too old, saying how to get it.
  const Tool& find(const std::string& name);
  static Strings described();

 private:
  std::map<std::string, Tool> found_;
};

}  // namespace ccsflow
