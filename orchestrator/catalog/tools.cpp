#include "catalog/tools.hpp"

#include <cstring>
#include <regex>

#include "ccsflow/table.hpp"
#include "support/digest.hpp"
#include "support/layout.hpp"
#include "support/process.hpp"
#include "support/toml.hpp"

namespace ccsflow {
namespace {

fs::path tool_manifests() { return layout::data() / "external_tools/tools"; }

Tool probe(const std::string& name, const Toml& manifest) {
  const std::string program = manifest.at("program").text();
  auto path = find_program(layout::bundled_tools() / program);
  if (!path) path = find_program(program);
  if (!path) refuse("{} is not on PATH. {}", program, manifest.at("install").text());

  Strings command = manifest.texts("version_arguments");
  command.insert(command.begin(), *path);
  const Captured answer = capture(command);
  std::smatch match;
  if (!std::regex_search(answer.output, match, std::regex(manifest.at("version_pattern").text()))) {
    refuse("{} does not look like {}: asked for its version, it said '{}'", path->string(), name,
           trim(answer.output.substr(0, 200)));
  }
  const std::string version = match[1];
  const std::string& oldest = manifest.at("oldest_version").text();
  if (::strverscmp(version.c_str(), oldest.c_str()) < 0) {
    refuse("{} is version {}, and ccsflow needs {} or later. {}", path->string(), version, oldest,
           manifest.at("install").text());
  }
  return {{*path}, version};
}

}  // namespace

const Tool& Tools::find(const std::string& name) {
  if (found_.contains(name)) return found_[name];
  const fs::path manifest = tool_manifests() / (name + ".toml");
  if (fs::exists(manifest))
    return found_.emplace(name, probe(name, read_toml(manifest))).first->second;
  const auto path = find_program(name);
  if (!path) refuse("{} is not on PATH", name);
  return found_.emplace(name, Tool{{*path}, hash_file(*path).digest}).first->second;
}

Strings Tools::described() {
  Strings names;
  for (const auto& entry : fs::directory_iterator(tool_manifests()))
    names.push_back(entry.path().stem());
  std::ranges::sort(names);
  return names;
}

}  // namespace ccsflow
