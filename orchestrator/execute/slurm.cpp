#include "execute/slurm.hpp"

#include "ccsflow/table.hpp"
#include "support/error.hpp"
#include "support/layout.hpp"
#include "support/process.hpp"

namespace ccsflow::slurm {
namespace {

constexpr Millis kMinute = 60'000;

/// The answer's lines that have exactly `columns` cells between bars. Warnings have none.
std::optional<std::vector<Strings>> ask(const Strings& command, std::size_t columns) {
  const Captured answer = capture(command);
  if (answer.status != 0) return std::nullopt;
  std::vector<Strings> rows;
  for (const std::string& line : split(answer.output, '\n')) {
    Strings cells = split(line, '|');
    if (cells.size() == columns) rows.push_back(std::move(cells));
  }
  return rows;
}

/// "infinite" gives 0.
Millis parse_limit(const std::string& text) {
  const std::size_t dash = text.find('-');
  Millis seconds = 0;
  for (const std::string& part : split(text.substr(dash + 1), ':')) {
    seconds = 60 * seconds + std::atol(part.c_str());
  }
  return 1000 * (seconds + (dash == text.npos ? 0 : std::atol(text.c_str()) * 24 * 3600));
}

std::string batch_script(const std::vector<Submission>& tasks) {
  Strings folders;
  for (const Submission& task : tasks) folders.push_back(task.folder);
  return fmt::format(
      "#!/usr/bin/env bash\nfolders=({})\nfolder=${{folders[{}]}}\nexec {} run \"$folder\" >> "
      "\"$folder/{}\" 2>&1\n",
      shell_join(folders), tasks.size() > 1 ? "$SLURM_ARRAY_TASK_ID" : "0",
      shell_quote(layout::worker().native()), task_file::kLog);
}

}  // namespace

bool JobStatus::active() const {
  return !contains({"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL",
                    "PREEMPTED", "BOOT_FAIL", "DEADLINE"},
                   state);
}

std::optional<Queue> query_queue() {
  const auto rows = ask({"squeue", "--noheader", "--all", "--array", "--states=all",
                         fmt::format("--user={}", ::getuid()), "--format=%i|%T|%K|%j"},
                        4);
  if (!rows) return std::nullopt;
  Queue queue;
  for (const Strings& row : *rows) {
    queue[{row[3], std::strtoul(row[2].c_str(), nullptr, 10)}] = {row[0], row[1]};
  }
  return queue;
}

StringMap query_accounting(const Strings& ids) {
  StringMap states;
  if (ids.empty() || !find_program("sacct")) return states;
  const auto rows = ask({"sacct", "--noheader", "--allocations", "--parsable2",
                         "--format=JobID,State", fmt::format("--jobs={}", fmt::join(ids, ","))},
                        2);
  for (const Strings& row : rows.value_or(std::vector<Strings>{})) {
    states[row[0]] = row[1].substr(0, row[1].find(' '));
  }
  return states;
}

std::optional<Resources> query_limits(const Settings& settings) {
  const auto rows = ask({"sinfo", "--noheader", "--exact", "--format=%P|%c|%m|%l"}, 4);
  if (!rows) return std::nullopt;
  std::optional<Resources> largest;
  for (const Strings& row : *rows) {
    const bool is_default = row[0].ends_with('*');
    const std::string name = row[0].substr(0, row[0].size() - (is_default ? 1 : 0));
    if (settings.partition.empty() ? !is_default
                                   : !contains(split(settings.partition, ','), name)) {
      continue;
    }
    const Resources node{std::atoi(row[1].c_str()),
                         std::strtoull(row[2].c_str(), nullptr, 10) << 20U, parse_limit(row[3])};
    if (!largest || std::pair(node.memory, node.cpus) > std::pair(largest->memory, largest->cpus)) {
      largest = node;
    }
  }
  if (!largest) {
    refuse("Slurm has no {}; --partition names one",
           settings.partition.empty() ? "default partition" : "partition " + settings.partition);
  }
  return largest;
}

Answer submit(const std::string& name, const std::vector<Submission>& tasks,
              const Settings& settings) {
  const Resources& needs = tasks[0].resources;
  Strings command = {"sbatch",
                     "--parsable",
                     "--no-requeue",
                     "--nodes=1",
                     "--ntasks=1",
                     "--chdir=/",
                     "--output=/dev/null",
                     fmt::format("--cpus-per-task={}", needs.cpus)};
  const auto add = [&](bool wanted, const char* option, const auto& value) {
    if (wanted) command.push_back(fmt::format("--{}={}", option, value));
  };
  add(needs.memory > 0, "mem", fmt::format("{}M", std::max<std::uint64_t>(1, needs.memory >> 20U)));
  add(needs.time > 0, "time", (needs.time + kMinute - 1) / kMinute);
  add(tasks.size() > 1, "array", fmt::format("0-{}", tasks.size() - 1));
  add(!settings.partition.empty(), "partition", settings.partition);
  add(!settings.account.empty(), "account", settings.account);
  add(!settings.qos.empty(), "qos", settings.qos);
  add(tasks[0].gpu, "gres", settings.gres);
  command.insert(command.end(), settings.sbatch_options.begin(), settings.sbatch_options.end());
  add(true, "job-name", name);

  const TemporaryFolder folder;
  write_file(command.emplace_back(folder.path() / "job.sh"), batch_script(tasks));
  const Captured answer = capture(command);
  for (const std::string& line : answer.status == 0 ? split(answer.output, '\n') : Strings{}) {
    const std::string id = line.substr(0, line.find(';'));
    if (id.find_first_not_of("0123456789") == id.npos) return {Answer::Kind::kAccepted, id};
  }
  // After a timeout the job may or may not exist, and a full queue empties in time.
  const Strings passing = {"timed out",   "Unable to contact", "connect failure",
                           "temporarily", "Zero Bytes",        "MaxSubmit"};
  const bool unclear = answer.status == 0 || answer.status > 128 ||
                       std::ranges::any_of(passing, [&](const std::string& phrase) {
                         return answer.output.find(phrase) != std::string::npos;
                       });
  return {unclear ? Answer::Kind::kUnclear : Answer::Kind::kRejected,
          std::string(trim(answer.output))};
}

bool cancel(const Strings& ids) {
  Strings command{"scancel", "--quiet"};
  command.insert(command.end(), ids.begin(), ids.end());
  return ids.empty() || capture(command).status == 0;
}

std::optional<Record> verdict(const std::string& state) {
  if (state == "COMPLETED" || state == "FAILED") return std::nullopt;
  return Record{.outcome = state == "OUT_OF_MEMORY" ? Outcome::kOutOfMemory
                           : state == "TIMEOUT"     ? Outcome::kOutOfTime
                                                    : Outcome::kLost,
                .exit_status = 128 + SIGKILL,
                .message = "Slurm reports " + state};
}

}  // namespace ccsflow::slurm
