#pragma once

#include "cli/commands.hpp"
#include "cli/settings.hpp"
#include "worker/job.hpp"

namespace ccsflow {

/// What `run`, `plan` and `doctor` are asked to work on.
struct Request : Settings {
  fs::path workflow_file;
  Toml document;
  StringMap parameters;
  Arguments arguments;
  std::string command_line;

  fs::path work;
  StringMap report_copies;
};

/// Gives `command` the workflow that makes the request's inputs, if it has one, and takes the
/// inputs that exist. Returns the command's status.
int make_inputs(Request& request, const std::string& command);

Options engine_options();
/// The engine's options and the parameters of the workflow that `words` name.
Options request_options(const Command& command, const Strings& words);

/// Rising precedence: the workflow, -c files, profiles, -params-file, the command line.
/// Nothing, after printing the help, if that was asked for.
std::optional<Request> parse_request(const Command& command, const Strings& words);

}  // namespace ccsflow
