#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "execute/observer.hpp"
#include "graph/task_graph.hpp"
#include "store/work_folder.hpp"

namespace ccsflow {

/// Copies results into the results folder, in the background. A file appears whole or not at all,
/// and one that ccsflow did not write is renamed, never overwritten.
class Publisher {
 public:
  Publisher(WorkFolder& work, fs::path outdir, Observer& observer);
  ~Publisher();

  void publish(const Task& task, const std::string& key, const Record& result);
  /// Publishes a new result at once by hard links, which take no space, where the file system
  /// allows. That changes its files' stamps, which are updated in `result`.
  void link(const Task& task, const std::string& key, Record& result);
  /// Renames what an earlier run published for a task that has no result now, so that it cannot be
  /// taken for this run's.
  void withdraw(const Task& task);

  /// Records the copies that are done; with `all`, waits for the rest first.
  void collect(bool all = false);
  bool failed() const { return failed_; }
  const std::map<fs::path, FileState>& published() const { return published_; }

 private:
  struct Copy {
    fs::path source;
    fs::path target;
    KnownFile wanted;
    std::optional<KnownFile> before;
    FileState after{};
    std::string note{};
    std::string error{};
  };

  /// Calls `visit(copy, index of its file)` for each file that the task publishes.
  template <typename Visit>
  void each_copy(const Task& task, const std::string& key, const Record& result,
                 const Visit& visit);
  static void carry_out(Copy& copy, bool by_link);
  void record(const Copy& copy);
  void serve(const std::stop_token& stop);

  WorkFolder& work_;
  fs::path outdir_;
  Observer& observer_;
  bool failed_ = false;
  std::map<fs::path, FileState> published_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Copy> queued_;  ///< the front stays until it is done
  std::vector<Copy> done_;
  std::jthread thread_;
};

}  // namespace ccsflow
