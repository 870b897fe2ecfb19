#include "workflow/defaults.hpp"

#include <algorithm>

namespace ccsflow {
namespace {

const Strings kDefaultStepKeys = {"each",   "when", "after",   "cpus",
                                  "memory", "time", "retries", "on_error"};

void prefix_paths(Toml& entry, const std::string& prefix) {
  if (entry.kind == Toml::Kind::kScalar) entry.scalar.insert(0, prefix);
  for (Toml& child : entry.children) {
    if (!entry.is_table() || child.name == "value") prefix_paths(child, prefix);
  }
}

void apply_to_step(Toml& step, const Toml& defaults, const Toml* earlier) {
  for (Toml& entry : step.children) {
    if (entry.name != "publish") continue;
    for (Toml& path : entry.children) prefix_paths(path, defaults.text_or("publish_prefix", ""));
  }
  if (earlier || (!step.find("uses") && !step.find("run"))) return;
  for (const Toml& entry : defaults.children) {
    if (contains(kDefaultStepKeys, entry.name) && !step.find(entry.name)) {
      step.children.push_back(entry);
    }
  }
}

}  // namespace

void apply_defaults(Toml& file, const Toml& below) {
  if (!file.find("defaults")) return;
  const Toml defaults = file.at("defaults");
  Strings keys = kDefaultStepKeys;
  keys.insert(keys.end(), {"publish_prefix", "topic"});
  defaults.allow_only(keys);
  std::erase_if(file.children, [](const Toml& entry) { return entry.name == "defaults"; });

  const Toml* topic = defaults.find("topic");
  for (Toml& section : file.children) {
    for (Toml& entry : section.children) {
      if (!entry.is_table()) continue;
      if (section.name == "steps") {
        apply_to_step(entry, defaults, find_named(below.entries("steps"), entry.name));
      } else if (section.name == "params" && topic && !entry.find("topic") &&
                 !find_named(below.entries("params"), entry.name)) {
        entry.children.push_back(*topic);
      }
    }
  }
}

}  // namespace ccsflow
