#pragma once

#include <unordered_map>

#include "store/database.hpp"
#include "worker/job.hpp"

namespace ccsflow {

/// Task statuses have Nextflow's names.
namespace status {
inline constexpr const char* kRunning = "RUNNING";
inline constexpr const char* kCompleted = "COMPLETED";
inline constexpr const char* kCached = "CACHED";
inline constexpr const char* kFailed = "FAILED";
inline constexpr const char* kAborted = "ABORTED";
}  // namespace status

struct RunRow {
  std::int64_t id = 0;
  std::string workflow{};
  std::string subject{};
  std::string command{};
  std::string folder{};
  std::string outdir{};
  StringMap parameters{};
  std::string host{};
  std::string version{};
  Millis started = 0;
  Millis finished = 0;
  std::string status = status::kRunning;
};

struct TaskRow {
  std::int64_t id = 0;
  std::string name{};
  std::string step{};
  std::string key{};
  std::string status{};
  std::int64_t attempt = 1;
  std::string reason{};  ///< why it was not cached
  std::string folder{};
  std::string native_id{};
  Millis submitted = 0;
  Resources resources{};
  Record record{};
};

/// The run with this number, or for "last" the latest. Refuses any other name.
const RunRow& find_run(const std::vector<RunRow>& runs, const std::string& name);

/// What each run did.
class History {
 public:
  explicit History(Database& database) : database_(database) {}

  /// Gives the run its id, and marks as aborted whatever an earlier process left running.
  void begin(RunRow& run);
  void end(const RunRow& run);
  void save(std::int64_t run, const TaskRow& task);

  std::vector<RunRow> runs();
  std::vector<TaskRow> tasks(std::int64_t run);
  /// The keys of a run's tasks.
  Strings keys(std::int64_t run);
  /// The key of the latest result that each task name had.
  std::unordered_map<std::string, std::string> latest_keys();

  /// The mean running time of each step's tasks, in the latest run that ran any.
  std::map<std::string, double> step_durations(const std::string& workflow);

 private:
  Database& database_;
};

}  // namespace ccsflow
