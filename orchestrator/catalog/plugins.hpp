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
  /// Looks up "plugin.stage", first in the plugin of that name and then in all others, since a
  /// library may hold stages under another prefix.
  const StageInfo& stage(const std::string& full_name);

 private:
  const PluginInfo& load(const fs::path& library);

  /// For each name, the libraries that have it, in order of precedence.
  std::map<std::string, std::vector<fs::path>> libraries_;
  std::map<fs::path, PluginInfo> loaded_;
};

}  // namespace ccsflow
