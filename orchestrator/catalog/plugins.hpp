#pragma once

#include <map>

#include "catalog/stage.hpp"

namespace ccsflow {

/// The plugins in CCSFLOW_PLUGIN_PATH and then the shipped ones; the first of a name wins.
/// No plugin code runs in this process: a worker describes each library once per content.
class Plugins {
 public:
  Plugins();

  Strings names() const { return keys_of(libraries_); }
  const PluginInfo& plugin(const std::string& name);
  /// Looks up "plugin.stage".
  const StageInfo& stage(const std::string& full_name);

 private:
  std::map<std::string, fs::path> libraries_;
  std::map<std::string, PluginInfo> loaded_;
};

}  // namespace ccsflow
