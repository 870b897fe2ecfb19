#include <algorithm>

#include "cli/commands.hpp"
#include "report/trace.hpp"
#include "store/work_folder.hpp"
#include "support/error.hpp"
#include "support/json.hpp"

namespace ccsflow {
namespace {

void print_runs(const std::vector<RunRow>& runs, bool json) {
  Json list = Json::array();
  std::vector<Strings> rows{{"RUN", "STARTED", "DURATION", "STATUS", "COMMAND"}};
  for (const RunRow& run : runs) {
    list.push_back({{"run", run.id},
                    {"workflow", run.workflow},
                    {"status", run.status},
                    {"started", run.started},
                    {"finished", run.finished},
                    {"command", run.command},
                    {"folder", run.folder},
                    {"outdir", run.outdir},
                    {"parameters", run.parameters},
                    {"host", run.host},
                    {"version", run.version}});
    rows.push_back({std::to_string(run.id), format_time(run.started),
                    run.finished > 0 ? format_duration(run.finished - run.started) : "-",
                    run.status, run.command});
  }
  fmt::print("{}", json ? to_text(list, 1) + "\n" : aligned(rows));
}

void print_tasks(const WorkFolder& work, const std::vector<TaskRow>& tasks, bool json) {
  Json list = Json::array();
  std::vector<Strings> rows{{"TASK", "STATUS", "TIME", "CPU", "MEMORY", "FOLDER", "WHY"}};
  for (const TaskRow& task : tasks) {
    const Usage& usage = task.record.usage;
    const std::string folder = work.root() / task.folder;
    if (json) {
      list.push_back({{"id", task.id},
                      {"task", task.name},
                      {"step", task.step},
                      {"status", task.status},
                      {"attempt", task.attempt},
                      {"key", task.key},
                      {"reason", task.reason},
                      {"folder", folder},
                      {"native_id", task.native_id},
                      {"exit", task.record.exit_status},
                      {"message", task.record.message},
                      {"cpus", task.resources.cpus},
                      {"memory", task.resources.memory},
                      {"time_limit", task.resources.time},
                      {"submitted", task.submitted},
                      {"started", usage.started},
                      {"finished", usage.finished},
                      {"cpu_ms", usage.cpu},
                      {"peak_rss", usage.peak_resident},
                      {"metrics", task.record.metrics},
                      {"notes", task.record.notes}});
      continue;
    }
    const Strings values = trace_values(task);
    const auto column = [&](const char* name) {
      return values[static_cast<std::size_t>(std::ranges::find(trace_columns(), name) -
                                             trace_columns().begin())];
    };
    rows.push_back({task.name, task.status,
                    task.status == status::kRunning ? format_duration(now() - task.submitted)
                                                    : column("realtime"),
                    column("%cpu"), column("peak_rss"), fs::proximate(folder),
                    task.status == status::kFailed ? task.record.message : task.reason});
  }
  fmt::print("{}", json ? to_text(list, 1) + "\n" : aligned(rows));
}

int show_log(const Command& command, const Strings& words) {
  const auto arguments = command.parse(words, 1);
  if (!arguments) return kExitSuccess;
  WorkFolder work(existing_work_folder(*arguments), Database::Access::kReader);
  // A killed run could not record its own end.
  const bool live = work.in_use();
  const auto correct = [live](std::string& state) {
    if (!live && state == status::kRunning) state = status::kAborted;
  };
  std::vector<RunRow> runs = work.history().runs();
  for (RunRow& run : runs) correct(run.status);
  if (arguments->words.empty()) {
    print_runs(runs, arguments->has("json"));
    return kExitSuccess;
  }
  std::vector<TaskRow> tasks = work.history().tasks(find_run(runs, arguments->words[0]).id);
  for (TaskRow& task : tasks) correct(task.status);
  print_tasks(work, tasks, arguments->has("json"));
  return kExitSuccess;
}

}  // namespace

Command log_command() {
  return {"log",
          "[RUN | last] [options]",
          "List the runs in a work folder, or the tasks of one",
          {kWorkOption, kJsonOption},
          show_log};
}

}  // namespace ccsflow
