#pragma once

#include "catalog/tools.hpp"
#include "cli/arguments.hpp"
#include "execute/batch_system.hpp"

namespace ccsflow {

/// How a run is carried out. None of it is part of a cache key. Each setting is a key of [engine],
/// and, as in a Nextflow pipeline, a two-dash option and a name in a params file.
struct Settings {
  fs::path outdir;
  bool cleanup = false;
  Resources limit;
  ToolSettings tools;
  std::string executor;
  BatchSettings batch;
  /// A workflow to run first. Each of its results is the default of the file parameter of its name.
  std::string inputs_from;
};

const Options& setting_options();

/// Takes the settings out of `given`, which overrides the document's [engine].
Settings take_settings(const Toml& document, StringMap& given);

}  // namespace ccsflow
