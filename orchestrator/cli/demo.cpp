#include <algorithm>

#include "cli/commands.hpp"
#include "support/error.hpp"

namespace ccsflow {
namespace {

int run_demo(const Command& command, const Strings& words) {
  const Arguments arguments = parse_arguments(words, command.options, UnknownOptions::kSkip);
  if (arguments.has("help")) {
    fmt::print("{}", command.describe());
    return kExitSuccess;
  }
  const fs::path folder =
      absolute_from(fs::current_path(), arguments.one("outdir").value_or("ccsflow_demo"));
  const bool real = arguments.has("real");
  Strings line{"run", real ? "demo_real" : "demo"};
  std::ranges::remove_copy(words, std::back_inserter(line), "--real");
  if (!arguments.has("outdir")) line.insert(line.end(), {"--outdir", folder});
  if (!arguments.has("w")) line.insert(line.end(), {"-w", folder / "work"});
  const int status = dispatch(line);
  if (status == kExitSuccess) {
    fmt::print("\n{}",
               try_read_file(folder / (real ? "agreement.txt" : "recovered.txt")).value_or(""));
    fmt::print("\nThe report is {}\n",
               (folder / arguments.one("dsname").value_or("demo") / "report.html").string());
  }
  return status;
}

}  // namespace

Command demo_command() {
  return {
      "demo",
      "[options of 'run']",
      "Run the whole workflow offline on a simulated sample",
      {{"--real", "", "Fetch ccsmeth's HG002 reads and models instead, and compare with bisulfite"},
       {"--outdir", "DIR", "Where everything goes (default: ccsflow_demo)"},
       {"-w", "DIR", "The work folder (default: work, in there)"}},
      run_demo};
}

}  // namespace ccsflow
