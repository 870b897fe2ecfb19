#pragma once

#include "execute/executor.hpp"
#include "execute/publisher.hpp"
#include "execute/ready_queue.hpp"
#include "graph/resolver.hpp"

namespace ccsflow {

struct RunSummary {
  std::vector<TaskRow> tasks;
  Snapshot totals;
  Strings failures;     ///< the names of the tasks that failed
  Strings not_run;      ///< the tasks that needed them, or were left when the run stopped
  Strings ignored;      ///< failed under the policy "ignore", or left without an input by that
  std::string refusal;  ///< a mistake that showed only once a table had been written
  bool interrupted = false;
  std::uint64_t bytes_cleaned = 0;
};

/// Starts what the resolver finds ready, as the executor has room, until nothing more can run.
class Scheduler {
 public:
  struct Options {
    std::int64_t run = 0;
    std::set<std::string> forced_steps{};
    bool cleanup = false;
    std::map<std::string, double> step_durations{};
  };

  Scheduler(Cache& cache, Tools& tools, Executor& executor, Publisher& publisher,
            Observer& observer, Options options);

  /// `new_expander` gives an expander whose checks are answered, as often as resolving must start.
  RunSummary run(const std::function<std::unique_ptr<Expander>()>& new_expander);

 private:
  struct Running {
    Attempt attempt;
    std::size_t row;
    std::string waits_for{};
  };

  void run_pass();
  void resolve();
  void record_settled(TaskId id);
  void start(Attempt attempt);
  void receive(const Report& report);
  void finish(const Report& report);
  void handle_failure(const Attempt& attempt, const TaskRow& row, const fs::path& folder);
  void stop(bool running_too);
  void tick();
  void sum_up();
  TaskRow& new_row(TaskId id, const char* status);

  Cache& cache_;
  Tools& tools_;
  Executor& executor_;
  Publisher& publisher_;
  Observer& observer_;
  Options options_;

  std::optional<Resolver> resolver_;
  std::optional<ReadyQueue> ready_;
  std::map<fs::path, Running> running_;
  std::map<std::string, fs::path> survivors_;                 ///< by key
  std::unordered_map<std::string, std::size_t> latest_rows_;  ///< by task name
  std::set<std::string> fresh_keys_;
  RunSummary summary_;
  bool starting_ = true;
  bool stopping_ = false;
  bool publishing_ = false;  ///< from this pass's resolver
  bool first_pass_ = true;
  Millis last_tick_ = 0;
};

}  // namespace ccsflow
