#pragma once

#include <string>
#include <vector>

#include "support/field.hpp"
#include "worker/job.hpp"

namespace ccsflow {

struct InputInfo {
  std::string name;
  std::string help;
  bool optional = false;
  bool list = false;
  std::string asset;
  std::string asset_when;

  /// "asset:NAME" if the input has a default under these parameters; otherwise empty.
  std::string default_file(const StringMap& parameters) const;
};

struct OutputInfo {
  std::string name;
  std::string file;
  std::string help;
};

struct PluginInfo;

/// What a plugin declares about one stage.
struct StageInfo {
  const PluginInfo* plugin = nullptr;
  std::string name;
  std::string help;
  std::vector<InputInfo> inputs;
  std::vector<Field> parameters;
  std::vector<OutputInfo> outputs;
  Strings tools;
  std::string methods;

  std::string full_name() const;
  StringMap output_files(const StringMap& parameter_values) const;
};

struct PluginInfo {
  std::string name;
  std::string help;
  /// The library, then the folder NAME.d of its private files if it has one.
  std::vector<JobFile> files;
  std::string digest;
  std::vector<StageInfo> stages;

  const std::string& library() const { return files.front().path; }
};

/// Fills `plugin` from what `ccsflow-worker describe` wrote.
void parse_description(const std::string& json, PluginInfo& plugin);

}  // namespace ccsflow
