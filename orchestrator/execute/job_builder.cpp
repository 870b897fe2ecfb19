#include "execute/job_builder.hpp"

#include "execute/shell_script.hpp"
#include "support/layout.hpp"
#include "support/process.hpp"

namespace ccsflow {
namespace {

/// Adds a task's inputs to its job. A script gets links with fixed names, so that its result cannot
/// depend on where its inputs are or what they are called.
void add_inputs(Job& job, const Resolver& resolver, const Task& task) {
  std::map<std::string, std::vector<InputFile>> inputs;
  for (const auto& [name, list] : task.inputs) {
    std::ranges::move(resolver.files(list), std::back_inserter(inputs[name]));
  }
  // An outside file named like another plus a suffix, as an index is, stays beside it.
  StringMap links;
  const auto link_name = [&](const std::string& name, std::size_t index, const InputFile& input) {
    const std::string& path = input.files[0].path;
    return fmt::format("{}/{}{}{}", task_file::kInputs, name,
                       inputs[name].size() > 1 ? fmt::format(".{}", index + 1) : "",
                       format_suffix(path));
  };
  for (const auto& [name, files] : inputs) {
    for (std::size_t i = 0; i < files.size(); ++i) {
      if (files[i].key.empty()) {
        links.try_emplace(files[i].files[0].path, link_name(name, i, files[i]));
      }
    }
  }
  for (const auto& [name, files] : inputs) {
    Strings& paths = job.inputs[name];
    for (std::size_t i = 0; i < files.size(); ++i) {
      const InputFile& input = files[i];
      const fs::path main = input.files[0].path;
      const fs::path folder = input.key.empty() ? "" : "../.." / WorkFolder::result_name(input.key);
      const std::string link = task.step->stage ? "" : link_name(name, i, input);
      paths.push_back(task.step->stage ? (folder / main).string() : link);
      for (const JobFile& file : input.files) {
        job.files.push_back({folder / file.path, file.state,
                             link.empty() ? "" : link + file.path.substr(main.native().size())});
      }
      const auto owner = links.find(main.parent_path() / main.stem());
      if (!link.empty() && input.key.empty() && main.has_extension() && owner != links.end()) {
        job.files.push_back({main, {}, owner->second + main.extension().string()});
      }
    }
  }
}

void add_tools(Job& job, const Strings& names, Tools& tools) {
  for (const std::string& name : names) job.tools[name] = tools.find(name).command;
}

std::string script_for(const Job& job, const Task& task, const Strings& missing) {
  std::string text = "#!/usr/bin/env bash\nset -euo pipefail\n";
  for (const auto& [name, command] : job.tools) {
    if (command == Strings{find_program(name).value_or("")}) continue;
    text += fmt::format("{}() {{ {} \"$@\"; }}\n", name, shell_join(command));
  }
  return text + render_script(task.step->run, [&](const Reference& reference) -> Strings {
           if (reference.kind == Reference::Kind::kInput) return job.inputs.at(reference.name);
           if (reference.kind == Reference::Kind::kOutput) return {job.outputs.at(reference.name)};
           if (reference.text == "task.missing") return missing;
           if (reference.text == "task.cpus") return {std::to_string(job.resources.cpus)};
           if (reference.text == "task.memory_mb") {
             return {std::to_string(job.resources.memory >> 20U)};
           }
           return std::ranges::find_if(
                      task.parameters,
                      [&](const auto& parameter) { return parameter.first == reference.name; })
               ->second->items;
         });
}

}  // namespace

Job stage_job(const StageInfo& stage, const StringMap& parameters, Tools& tools) {
  Job job{.name = stage.full_name(),
          .library = stage.plugin->library(),
          .stage = stage.name,
          .parameters = parameters,
          .files = stage.plugin->files,
          .outputs = stage.output_files(parameters)};
  add_tools(job, stage.tools, tools);
  return job;
}

void prepare_task_folder(const fs::path& folder, const Resolver& resolver, TaskId id,
                         const Resources& resources, Tools& tools) {
  const Task& task = resolver.graph().task(id);
  const Step& step = *task.step;
  Job job = step.stage ? stage_job(*step.stage, task.stage_parameters(), tools)
                       : Job{.name = "", .outputs = step.shell_outputs};
  job.name = task.name;
  job.resources = resources;
  job.gpu = step.gpu;
  if (step.stage) job.checkpoints = "../" + resolver.key(id) + task_file::kCheckpointsSuffix;
  job.destination = "../.." / WorkFolder::result_name(resolver.key(id));
  if (!step.stage) add_tools(job, step.tools, tools);
  add_inputs(job, resolver, task);
  std::ranges::move(resolver.scripts(task), std::back_inserter(job.files));
  const Strings missing = resolver.missing(task);
  if (!missing.empty() && job.parameters.contains("missing_list")) {
    job.parameters["missing_list"] = fmt::to_string(fmt::join(missing, "\n"));
  }

  fs::create_directory(folder);
  if (!step.stage) write_file(folder / task_file::kScript, script_for(job, task, missing));
  write_job(folder, job);
  write_file(
      folder / task_file::kRerun,
      fmt::format("#!/bin/sh\n# Runs this task again in a new folder, leaving the cache as it is.\n"
                  "exec {} rerun \"$(dirname \"$0\")\"\n",
                  shell_quote(layout::worker().native())),
      0777);
}

}  // namespace ccsflow
