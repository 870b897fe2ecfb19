#include "cli/settings.hpp"

#include "workflow/document.hpp"

namespace ccsflow {
namespace {

class SettingReader {
 public:
  SettingReader(const Toml* engine, StringMap& given) : engine_(engine), given_(given) {}

  /// `parse` gets the text, and the folder from which a path in it counts.
  template <typename Parse>
  auto read(const std::string& name, const std::string& fallback, const Parse& parse) {
    const auto given = given_.extract(name);
    const Toml* written = engine_ ? engine_->find(name) : nullptr;
    if (!given && written) {
      return written->place.blame(name,
                                  [&] { return parse(written->text(), written->place.folder()); });
    }
    try {
      return parse(given ? given.mapped() : fallback, fs::current_path());
    } catch (const Refusal& refusal) {
      refuse("--{}: {}", name, refusal.what());
    }
  }

  std::string text(const std::string& name, const std::string& fallback = "",
                   const Field& field = {}) {
    return read(name, fallback, [&](const std::string& value, const fs::path&) {
      return canonical_value(field, value, {});
    });
  }
  int count(const std::string& name, const std::string& fallback) {
    return std::stoi(
        text(name, fallback, {.name = name, .type = "integer", .minimum = 1, .maximum = 1e6}));
  }
  Millis duration(const std::string& name, const std::string& fallback) {
    return read(name, fallback,
                [](const std::string& value, const fs::path&) { return parse_duration(value); });
  }
  fs::path folder(const std::string& name, const std::string& fallback) {
    return read(name, fallback, [](const std::string& value, const fs::path& base) {
      if (value.empty()) refuse("the folder's name is empty");
      return fs::weakly_canonical(absolute_from(base, value));
    });
  }

 private:
  const Toml* engine_;
  StringMap& given_;
};

}  // namespace

const Options& setting_options() {
  static const Options options = {
      {"--outdir", "DIR", "Where results go (default: WORKFLOW_results)"},
      {"--cleanup", "[true|false]", "Delete each intermediate once nothing needs it", "true"},
      {"--max_cpus", "N", "The most CPUs for one task, and for all together on this machine"},
      {"--max_memory", "SIZE", "The same for memory, such as '64 GB'"},
      {"--max_time", "TIME", "The longest that one task may run, such as 48h"},
      {"--runtime", "path|conda|docker|singularity|apptainer",
       "Where outside tools come from (default: path)"},
      {"--conda_cache", "DIR", "Where conda environments are kept (default: local_conda_cache)"},
      {"--singularity_cache", "DIR", "Where images are kept (default: local_singularity_cache)"},
      {"--executor", "local|slurm", "Where tasks run (default: local)"},
      {"--partition", "NAME", "Slurm: the partition"},
      {"--account", "NAME", "Slurm: the account"},
      {"--qos", "NAME", "Slurm: the quality of service"},
      {"--gresOptions", "TEXT", "Slurm: what a step that needs a GPU asks for (default: gpu:1)"},
      {"--clusterOptions", "TEXT",
       "Slurm: further options for sbatch; quotes keep a space within one"},
      {"--queueSize", "N", "Slurm: the most jobs queued or running (default: 100)"},
      {"--pollInterval", "TIME", "Slurm: how often to ask about them (default: 10s)"},
      {"--exitReadTimeout", "TIME",
       "Slurm: how long an ended job's files may take to show (default: 270s)"}};
  return options;
}

Settings take_settings(const Toml& document, StringMap& given) {
  const Toml* engine = document.find("engine");
  Strings keys{"inputs_from"};
  for (const Option& option : setting_options()) keys.push_back(option.name());
  if (engine) engine->allow_only(keys);
  SettingReader reader(engine, given);
  const auto choice = [&](const std::string& name) {
    const Strings choices =
        split(std::ranges::find(setting_options(), name, &Option::name)->value, '|');
    return reader.text(name, choices[0], {.name = name, .choices = choices});
  };

  Settings settings;
  settings.outdir = reader.folder("outdir", fs::path(document.name).stem().string() + "_results");
  settings.cleanup = reader.text("cleanup", "false", {.name = "", .type = "boolean"}) == "true";
  settings.limit = {
      reader.count("max_cpus", "1000000"),
      reader.read("max_memory", "0",
                  [](const std::string& value, const fs::path&) { return parse_memory(value); }),
      reader.duration("max_time", "0s")};
  settings.tools = {choice("runtime"), reader.folder("conda_cache", "local_conda_cache"),
                    reader.folder("singularity_cache", "local_singularity_cache"),
                    document.entries("tools")};
  settings.batch = {
      reader.text("partition"),
      reader.text("account"),
      reader.text("qos"),
      reader.text("gresOptions", "gpu:1"),
      reader.read("clusterOptions", "",
                  [](const std::string& value, const fs::path&) { return split_words(value); }),
      static_cast<std::size_t>(reader.count("queueSize", "100")),
      reader.duration("pollInterval", "10s"),
      reader.duration("exitReadTimeout", "270s")};
  settings.executor = choice("executor");
  settings.inputs_from =
      reader.read("inputs_from", "", [](const std::string& name, const fs::path& base) {
        return name.empty() ? name : locate_workflow(name, base).string();
      });
  return settings;
}

}  // namespace ccsflow
