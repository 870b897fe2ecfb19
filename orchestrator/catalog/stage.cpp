#include "catalog/stage.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "support/json.hpp"

namespace ccsflow {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(InputInfo, name, help, optional, list, asset, asset_when)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OutputInfo, name, file, help)

namespace {

Field parse_parameter(const Json& json) {
  Field field{.name = json.at("name"), .type = json.at("type"), .help = json.at("help")};
  json.at("choices").get_to(field.choices);
  if (json.contains("minimum")) field.minimum = json["minimum"].get<double>();
  if (json.contains("maximum")) field.maximum = json["maximum"].get<double>();
  if (json.contains("default")) field.fallback = canonical_value(field, json["default"], {});
  return field;
}

}  // namespace

std::string InputInfo::default_file(const StringMap& parameters) const {
  const bool applies =
      asset_when.empty() || std::ranges::any_of(parameters, [&](const auto& entry) {
        return entry.first + "=" + entry.second == asset_when;
      });
  return !asset.empty() && applies ? std::string(kAssetScheme) + asset : "";
}

std::string StageInfo::full_name() const {
  return name.find('.') == name.npos ? plugin->name + "." + name : name;
}

StringMap StageInfo::output_files(const StringMap& parameter_values) const {
  StringMap files;
  for (const OutputInfo& output : outputs) {
    std::string file = output.file;
    for (const auto& [parameter, value] : parameter_values) {
      boost::replace_all(file, "{" + parameter + "}", value);
    }
    files[output.name] = canonical_value({.name = output.name, .type = "name"}, file, {});
  }
  return files;
}

void parse_description(const std::string& json, PluginInfo& plugin) {
  const Json description = Json::parse(json);
  plugin.help = description.at("help");
  plugin.stages.clear();
  for (const Json& entry : description.at("stages")) {
    StageInfo& stage = plugin.stages.emplace_back();
    stage.plugin = &plugin;
    stage.name = entry.at("name");
    stage.help = entry.at("help");
    stage.methods = entry.value("methods", "");
    entry.at("inputs").get_to(stage.inputs);
    entry.at("outputs").get_to(stage.outputs);
    entry.at("tools").get_to(stage.tools);
    for (const Json& parameter : entry.at("parameters")) {
      stage.parameters.push_back(parse_parameter(parameter));
    }
  }
}

}  // namespace ccsflow
