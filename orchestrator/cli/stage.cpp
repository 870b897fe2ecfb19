#include "catalog/catalog.hpp"
#include "cli/commands.hpp"
#include "execute/job_builder.hpp"
#include "execute/one_off.hpp"
#include "report/display.hpp"
#include "workflow/parser.hpp"

namespace ccsflow {
namespace {

const Options kOwnOptions = {
    {"--outdir", "DIR", "Where the outputs go (default: the current folder)"},
    {"--threads", "N", "How many threads to use (default: all)"}};

Options declared_options(const StageInfo& stage) {
  Options options;
  for (const InputInfo& input : stage.inputs) {
    Field field{.name = input.name, .type = "file", .help = input.help, .optional = input.optional};
    if (input.list) field.help += "; repeat it for more";
    if (!input.asset.empty()) field.fallback = std::string(kAssetScheme) + input.asset;
    options.push_back(option_for(field));
  }
  for (const Field& parameter : stage.parameters) options.push_back(option_for(parameter));
  options.insert(options.end(), kOwnOptions.begin(), kOwnOptions.end());
  return options;
}

void print_help(const StageInfo& stage) {
  std::vector<Strings> outputs;
  for (const OutputInfo& output : stage.outputs) {
    outputs.push_back({output.name, output.file, output.help});
  }
  fmt::print("Usage: ccsflow stage {} [options]\n\n{}\n{}{}{}", stage.full_name(), stage.help,
             describe_options("Options", declared_options(stage)),
             outputs.empty() ? "" : "\nOutputs:\n", aligned(outputs, "  "));
}

Job job_from(const StageInfo& stage, const Arguments& arguments, Catalog& catalog) {
  // Inputs are checked as parameters are, so that their messages match.
  std::vector<Field> fields = stage.parameters;
  fields.push_back({.name = "threads",
                    .type = "integer",
                    .fallback = std::to_string(available_resources().cpus),
                    .minimum = 1,
                    .maximum = 4096});
  StringMap given;
  for (const Field& field : fields) {
    if (const auto value = arguments.one(field.name)) given[field.name] = *value;
  }
  StringMap values = parameter_values(fields, given);
  const int threads = std::stoi(values.extract("threads").mapped());
  Job job = stage_job(stage, values, catalog.tools);
  job.resources.cpus = threads;

  Problems problems;
  for (const InputInfo& input : stage.inputs) {
    problems.attempt([&] {
      const std::vector<Field> field = {
          {.name = input.name, .type = "file", .help = input.help, .optional = input.optional}};
      Strings files;
      if (arguments.has(input.name)) {
        files = input.list ? arguments.values.at(input.name) : Strings{*arguments.one(input.name)};
      }
      if (files.empty()) parameter_values(field, {});
      if (files.empty() && !input.default_file(values).empty()) {
        files = {input.default_file(values)};
      }
      for (const std::string& file : files) {
        job.inputs[input.name].push_back(
            catalog.assets.resolve(parameter_values(field, {{input.name, file}})[input.name]));
      }
    });
  }
  problems.raise();
  return job;
}

int run_stage_alone(const Command& command, const Strings& words) {
  if (words.empty()) refuse("name a stage as PLUGIN.STAGE; 'ccsflow plugins' lists them");
  if (words[0].starts_with('-')) return command.parse({words[0]}, 0) ? kExitRefused : kExitSuccess;
  Catalog catalog;
  const StageInfo& stage = catalog.plugins.stage(words[0]);
  const Arguments arguments = parse_arguments(words, declared_options(stage));
  if (arguments.has("help")) {
    print_help(stage);
    return kExitSuccess;
  }
  arguments.expect_words(1);
  const Job job = job_from(stage, arguments, catalog);
  const fs::path outdir = absolute_from(fs::current_path(), arguments.one("outdir").value_or("."));
  for (const auto& [output, file] : job.outputs) {
    for (const auto& [input, paths] : job.inputs) {
      for (const std::string& path : paths) {
        std::error_code absent;
        if (fs::equivalent(outdir / file, path, absent)) {
          refuse("the output would replace the input {}; choose another --outdir", path);
        }
      }
    }
  }

  fs::create_directories(outdir);
  const TemporaryFolder parent(outdir, ".ccsflow.");
  const fs::path folder = parent.path() / "0";
  Display display;
  const Record record = run_jobs({job}, parent.path(), display).at(0);
  for (const std::string& note : record.notes) display.note(note);
  if (record.outcome == Outcome::kRefused) refuse("{}", record.message);
  if (record.outcome != Outcome::kSucceeded) {
    for (const std::string& line : last_lines(folder / task_file::kLog, 30)) {
      display.note("  | " + line);
    }
    throw std::runtime_error(fmt::format("{} failed: {}", job.name, record.message));
  }
  for (const auto& [name, value] : record.metrics) display.note(fmt::format("{}: {}", name, value));
  for (const OutputFile& file : record.files) {
    move_over(folder / file.file, outdir / file.file);
    fmt::print("{}\n", (outdir / file.file).string());
  }
  return kExitSuccess;
}

}  // namespace

Options stage_options(const std::string& name) { return declared_options(Plugins().stage(name)); }

Command stage_command() {
  return {"stage", "PLUGIN.STAGE --NAME VALUE ... [options]", "Run one stage with no workflow",
          kOwnOptions, run_stage_alone};
}

}  // namespace ccsflow
