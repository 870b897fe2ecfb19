#include "worker/plugin_library.hpp"

#include <dlfcn.h>

#include <span>

#include "support/error.hpp"
#include "support/json.hpp"

namespace ccsflow {
namespace {

std::string or_empty(const char* text) { return text ? text : ""; }

Json describe_parameter(const ccsflow_parameter& parameter) {
  static const Strings types = {"string", "integer", "number", "boolean"};
  if (parameter.type >= types.size()) {
    refuse("parameter '{}' has no valid type", or_empty(parameter.name));
  }
  Json json = {{"name", or_empty(parameter.name)},
               {"type", types[parameter.type]},
               {"help", or_empty(parameter.help)},
               {"choices", split(or_empty(parameter.choices), '|')}};
  if (parameter.default_value) json["default"] = parameter.default_value;
  if (parameter.minimum) json["minimum"] = std::stod(parameter.minimum);
  if (parameter.maximum) json["maximum"] = std::stod(parameter.maximum);
  return json;
}

const void* extension(const ccsflow_plugin& plugin, const ccsflow_stage& stage, const char* id) {
  // Version 1's table ends before this field.
  return plugin.abi_version >= 2 && plugin.get_extension ? plugin.get_extension(&stage, id)
                                                         : nullptr;
}

Json describe_stage(const ccsflow_plugin& plugin, const ccsflow_stage& stage) {
  if (!stage.name || !stage.run) refuse("a stage has no name or no run function");
  Json json = {
      {"name", stage.name},       {"help", or_empty(stage.help)},
      {"inputs", Json::array()},  {"parameters", Json::array()},
      {"outputs", Json::array()}, {"tools", Strings(stage.tools, stage.tools + stage.tool_count)}};
  json["methods"] = or_empty(static_cast<const char*>(extension(plugin, stage, CCSFLOW_METHODS)));
  for (const ccsflow_input& input : std::span(stage.inputs, stage.input_count)) {
    json["inputs"].push_back({{"name", or_empty(input.name)},
                              {"help", or_empty(input.help)},
                              {"optional", (input.flags & CCSFLOW_OPTIONAL) != 0},
                              {"list", (input.flags & CCSFLOW_LIST) != 0},
                              {"asset", or_empty(input.default_asset)},
                              {"asset_when", or_empty(input.default_when)}});
  }
  for (const ccsflow_parameter& parameter : std::span(stage.parameters, stage.parameter_count)) {
    json["parameters"].push_back(describe_parameter(parameter));
  }
  for (const ccsflow_output& output : std::span(stage.outputs, stage.output_count)) {
    json["outputs"].push_back({{"name", or_empty(output.name)},
                               {"file", or_empty(output.file_name)},
                               {"help", or_empty(output.help)}});
  }
  return json;
}

}  // namespace

const ccsflow_plugin& load_plugin(const fs::path& library) {
  void* handle = ::dlopen(fs::absolute(library).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!handle) refuse("it cannot be loaded: {}", ::dlerror());
  const auto entry =
      reinterpret_cast<decltype(&ccsflow_plugin_entry)>(::dlsym(handle, "ccsflow_plugin_entry"));
  const ccsflow_plugin* plugin = entry ? entry() : nullptr;
  if (!plugin) refuse("it is not a ccsflow plugin: it does not export ccsflow_plugin_entry");
  if (plugin->abi_version < 1 || plugin->abi_version > CCSFLOW_ABI_VERSION) {
    refuse(
        "it was built for plugin ABI version {}, and this ccsflow has version {}; rebuild it "
        "against this ccsflow",
        plugin->abi_version, CCSFLOW_ABI_VERSION);
  }
  return *plugin;
}

std::string describe_plugin(const ccsflow_plugin& plugin) {
  Json json = {{"help", or_empty(plugin.help)}, {"stages", Json::array()}};
  for (const ccsflow_stage& stage : std::span(plugin.stages, plugin.stage_count)) {
    json["stages"].push_back(describe_stage(plugin, stage));
  }
  return to_text(json);
}

}  // namespace ccsflow
