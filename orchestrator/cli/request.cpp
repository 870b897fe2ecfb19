#include "cli/request.hpp"

#include <set>

#include "cli/params_file.hpp"
#include "cli/workflow_help.hpp"
#include "workflow/document.hpp"
#include "workflow/parser.hpp"

namespace ccsflow {
namespace {

Options parameter_options(const Toml& document) {
  Options options;
  for (const Field& field : declared_parameters(document)) options.push_back(option_for(field));
  return options;
}

Request locate(const Arguments& early) {
  Request request;
  request.workflow_file = locate_workflow(early.words[0], fs::current_path());
  request.document = load_document(request.workflow_file, early.list("c"), early.list("profile"));
  return request;
}

Options with_parameters(Options options, const Toml& document) {
  for (Option& option : parameter_options(document)) options.push_back(std::move(option));
  return options;
}

void apply_report_copies(Request& request) {
  for (const std::string kind : {"trace", "report", "timeline", "dag"}) {
    auto name = request.arguments.one("with-" + kind);
    if (!name) continue;
    if (name->empty()) {
      name = fmt::format("{}-{}.{}", kind, format_time(now(), "%Y%m%d-%H%M%S"),
                         kind == "trace" ? "txt" : "html");
    }
    if (kind == "dag" &&
        !contains({".svg", ".html", ".dot"}, fs::path(*name).extension().native())) {
      refuse("-with-dag {}: the picture can be .svg, .html or .dot", *name);
    }
    request.report_copies[kind] = absolute_from(fs::current_path(), *name);
  }
}

}  // namespace

int make_inputs(Request& request, const std::string& command) {
  if (request.inputs_from.empty()) return kExitSuccess;
  const fs::path folder = request.outdir / "inputs";
  const int status = dispatch({command, request.inputs_from, "--outdir", folder, "-w", request.work,
                               "--max_cpus", std::to_string(request.limit.cpus)});
  std::error_code absent;
  const std::set<fs::path> files(fs::directory_iterator(folder, absent), {});
  const std::vector<Field> parameters = declared_parameters(request.document);
  for (const fs::path& file : files) {
    if (file.extension().native().starts_with(".outdated")) continue;
    const Field* parameter = find_named(parameters, split(file.filename().native(), '.').at(0));
    if (parameter && parameter->is_file()) request.parameters.try_emplace(parameter->name, file);
  }
  return status;
}

Options engine_options() {
  Options options = {
      kWorkOption,
      {"-work-dir", "DIR", "The same as -w"},
      {"-profile", "A,B", "Apply these profiles, in order"},
      {"-c", "FILE", "Lay a TOML file of settings and profiles over the workflow"},
      {"-params-file", "FILE", "Read parameters from JSON or YAML"},
      {"--force", "STEP", "Run a step again even though it is cached"},
      {"-resume", "[ID]", "Accepted for Nextflow's sake: every run resumes", ""},
      {"-preview", "", "Only say what would run, as 'plan' does"},
      {"-with-trace", "[FILE]", "Write a further copy of the trace", ""},
      {"-with-report", "[FILE]", "The same for the execution report", ""},
      {"-with-timeline", "[FILE]", "The same for the timeline", ""},
      {"-with-dag", "[FILE]", "The same for the DAG picture (.svg, .html or .dot)", ""}};
  options.insert(options.end(), setting_options().begin(), setting_options().end());
  return options;
}

Options request_options(const Command& command, const Strings& words) {
  const Arguments early = parse_arguments(words, command.options, UnknownOptions::kSkip);
  return early.words.empty() ? command.options
                             : with_parameters(command.options, locate(early).document);
}

std::optional<Request> parse_request(const Command& command, const Strings& words) {
  const Arguments early = parse_arguments(words, command.options, UnknownOptions::kSkip);
  if (early.words.empty()) {
    const std::string shipped =
        fmt::format("a .toml file or one of: {}", fmt::join(shipped_workflows(), ", "));
    if (!early.has("help")) refuse("name a workflow: {}", shipped);
    fmt::print("{}\nWORKFLOW is {}.\nWith a workflow, --help lists its parameters.\n",
               command.describe(), shipped);
    return std::nullopt;
  }
  Request request = locate(early);
  if (early.has("help")) {
    fmt::print("Usage: ccsflow {} {} [options]\n\n{}", command.name, early.words[0],
               describe_workflow(request.document, command.options));
    return std::nullopt;
  }
  request.arguments = parse_arguments(words, with_parameters(command.options, request.document));
  request.arguments.expect_words(1);
  request.command_line = fmt::format("ccsflow {} {}", command.name, shell_join(words));

  if (const auto file = request.arguments.one("params-file")) {
    request.parameters = read_params_file(*file, declared_parameters(request.document));
  }
  Strings names;
  for (const Field& field : declared_parameters(request.document)) {
    if (field.type != "files") {
      names.push_back(field.name);
    } else if (request.arguments.has(field.name)) {
      request.parameters[field.name] =
          fmt::to_string(fmt::join(request.arguments.values.at(field.name), "\n"));
    }
  }
  for (const Option& option : setting_options()) names.push_back(option.name());
  for (const std::string& name : names) {
    if (const auto value = request.arguments.one(name)) request.parameters[name] = *value;
  }
  static_cast<Settings&>(request) = take_settings(request.document, request.parameters);
  request.work = fs::weakly_canonical(absolute_from(
      fs::current_path(),
      request.arguments.one("w").value_or(request.arguments.one("work-dir").value_or("work"))));
  apply_report_copies(request);
  return request;
}

}  // namespace ccsflow
