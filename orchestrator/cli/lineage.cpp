#include <algorithm>
#include <set>

#include "cli/commands.hpp"
#include "store/work_folder.hpp"
#include "support/error.hpp"
#include "support/json.hpp"

namespace ccsflow {
namespace {

/// The result whose output `file` is. Content decides, so a copy or a renamed file is found too.
Source identify(WorkFolder& work, const fs::path& file) {
  const fs::path path = fs::weakly_canonical(file);
  const auto published = work.provenance().file(path, Provenance::Role::kPublished);
  const auto state = refresh(path, published ? published->state : FileState{});
  if (!state) refuse("{} does not exist", file.string());
  const std::vector<Source> makers = work.provenance().makers_of(state->digest);
  if (published && published->state.digest != state->digest) {
    refuse("{} was edited after it was published", file.string());
  }
  if (makers.empty()) {
    refuse("no task in {} made a file with the content of {}", work.root().string(), file.string());
  }
  const auto own = std::ranges::find_if(makers, [&](const Source& maker) {
    return published ? maker.key == published->key : is_within(path, work.result_folder(maker.key));
  });
  return own == makers.end() ? makers[0] : *own;
}

Json describe_task(Provenance& provenance, const Origin& origin, Strings& keys) {
  Json task = {{"task", origin.task},     {"key", origin.key},
               {"run", origin.run},       {"parameters", Json::object()},
               {"tools", Json::object()}, {"plugins", Json::object()},
               {"inputs", Json::array()}};
  if (!origin.script.empty()) task["script"] = origin.script;
  for (const auto& [part, value] : origin.parts) {
    const std::size_t space = part.find(' ');
    const std::string kind = part.substr(0, space);
    if (kind == "stage") task["stage"] = value;
    if (task.contains(kind + "s") && kind != "input") {
      task[kind + "s"][part.substr(space + 1)] = value;
    }
  }
  task["metrics"] = provenance.record(origin.key).value_or(Record{}).metrics;
  for (const auto& [name, list] : origin.inputs) {
    for (const Source& source : provenance.list(list)) {
      Json input = {{"name", name},
                    {"digest", source.digest},
                    {source.key.empty() ? "path" : "output", source.name}};
      if (!source.key.empty()) input["key"] = keys.emplace_back(source.key);
      task["inputs"].push_back(std::move(input));
    }
  }
  return task;
}

std::string as_text(const Json& tasks) {
  StringMap names;
  for (const Json& task : tasks) names[task["key"]] = task["task"];
  const auto text_of = [](const Json& value) { return value.get<std::string>(); };
  std::string text;
  for (const Json& task : tasks) {
    std::vector<Strings> rows;
    if (task.contains("stage")) rows.push_back({"stage", task["stage"]});
    for (const std::string& line : split(task.value("script", ""), '\n')) {
      rows.push_back({"script", line});
    }
    for (const std::string kind : {"plugin", "tool", "parameter", "metric"}) {
      for (const auto& entry : task[kind + "s"].items()) {
        rows.push_back({kind, entry.key() + " = " + text_of(entry.value())});
      }
    }
    for (const Json& input : task["inputs"]) {
      const std::string from =
          input.contains("path")
              ? fmt::format("{} (digest {})", text_of(input["path"]), text_of(input["digest"]))
              : fmt::format("{} of {}", text_of(input["output"]), names[input["key"]]);
      rows.push_back({"input", text_of(input["name"]) + " = " + from});
    }
    text += fmt::format("\n{} (run {}, key {})\n{}", text_of(task["task"]), task["run"].dump(),
                        text_of(task["key"]), aligned(rows, "  "));
  }
  return text;
}

int show_lineage(const Command& command, const Strings& words) {
  const auto arguments = command.parse(words, 1);
  if (!arguments) return kExitSuccess;
  if (arguments->words.empty()) refuse("name the file to trace");
  WorkFolder work(existing_work_folder(*arguments), Database::Access::kReader);
  const fs::path file = absolute_from(fs::current_path(), arguments->words[0]);
  const Source source = identify(work, file);

  Json tasks = Json::array();
  std::set<std::string> seen;
  Strings keys{source.key};
  for (std::size_t next = 0; next < keys.size();) {
    const std::string key = keys[next++];
    const auto origin = seen.insert(key).second ? work.provenance().origin(key) : std::nullopt;
    if (origin) tasks.push_back(describe_task(work.provenance(), *origin, keys));
  }
  if (arguments->has("json")) {
    fmt::print("{}\n", to_text({{"file", file.string()},
                                {"digest", source.digest},
                                {"output", source.name},
                                {"tasks", tasks}},
                               1));
  } else {
    fmt::print("{} is the output '{}' of the first task below.\n{}", file.string(), source.name,
               as_text(tasks));
  }
  return kExitSuccess;
}

}  // namespace

Command lineage_command() {
  return {"lineage",
          "FILE [options]",
          "Trace a result to its inputs, parameters, models and tools",
          {kWorkOption, kJsonOption},
          show_lineage};
}

}  // namespace ccsflow
