// ccsflow-worker: the process in which one task runs, on this machine or a cluster node.

#include <cstdio>

#include "support/error.hpp"
#include "worker/plugin_library.hpp"
#include "worker/task_folder.hpp"

namespace ccsflow {
namespace {

int run_in(const fs::path& folder, const Job& job) {
  fs::current_path(folder);
  return carry_out(job).outcome == Outcome::kSucceeded ? 0 : 1;
}

/// Runs a task again beside the original, so that trying things out cannot harm the cache.
int rerun(const fs::path& original) {
  Job job = read_job(original);
  job.destination.clear();
  job.checkpoints.clear();
  for (JobFile& file : job.files) file.state = {};
  const fs::path attempts = fs::canonical(original).parent_path().parent_path() / "attempts";
  fs::create_directories(attempts);
  TemporaryFolder copy(attempts, "by-hand.");
  copy.keep();
  if (job.library.empty()) fs::copy(original / task_file::kScript, copy.path());
  fmt::print(stderr, "Running {} in {}\n", job.name, copy.path().string());
  const int status = run_in(copy.path(), job);
  if (status != 0) fmt::print(stderr, "Failed: {}\n", read_record(".").value_or(Record{}).message);
  return status;
}

int dispatch(const Strings& arguments) {
  if (arguments.size() == 2 && arguments[0] == "run") {
    return run_in(arguments[1], read_job(arguments[1]));
  }
  if (arguments.size() == 2 && arguments[0] == "rerun") return rerun(arguments[1]);
  if (arguments.size() == 3 && arguments[0] == "describe") {
    write_file(arguments[2], describe_plugin(load_plugin(arguments[1])));
    return 0;
  }
  refuse("usage: ccsflow-worker run FOLDER | rerun FOLDER | describe LIBRARY OUT");
}

}  // namespace
}  // namespace ccsflow

int main(int argc, char** argv) {
  try {
    return ccsflow::dispatch({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
