#pragma once

#include <set>
#include <span>

#include "execute/batch_system.hpp"
#include "execute/observer.hpp"
#include "support/process.hpp"

namespace ccsflow {

/// Runs workers as the jobs of a batch system. Before a job is submitted, its unique name is
/// written into its task's folder, so that it is found again after a lost answer or by a later
/// scheduler. Jobs outlive this object unless stop_all() is called.
class BatchExecutor final : public Executor {
 public:
  /// `system` must be prepared for every step. `limit` is the user's, for one task.
  BatchExecutor(BatchSystem& system, BatchSettings settings, const Resources& limit,
                fs::path attempts, Observer& observer);

  Resources fit(const Resources& request, const Placement& placement) override;
  bool has_room(const Resources& /*resources*/) const override {
    return jobs_.size() < settings_.queue_size;
  }
  void submit(const Submission& submission) override {
    jobs_.emplace(submission.folder, Tracked{submission, ++submissions_});
  }
  std::vector<Report> wait(Millis timeout) override;
  void stop_all() override;
  bool interrupted() const override { return signals_.stop_requested(); }

  std::vector<fs::path> survivors() override;
  void adopt(const Submission& submission) override;

 private:
  struct Tracked {
    Submission submission;
    std::size_t order = 0;
    JobName name{};  ///< empty until it is submitted
    std::string site{};
    std::string id{};  ///< empty until the system has confirmed it
    std::string waits_for{};
    Millis submitted = 0;
    Millis ended = 0;  ///< when the system was first seen to say so
  };

  void submit_new();
  void submit_group(std::span<Tracked*> jobs);
  BatchAnswer submit_together(std::span<Tracked*> jobs);
  void accept(Tracked& job, const std::string& id);
  void show_waiting(Tracked& job, const std::string& reason);

  std::optional<JobQueue> query(const std::set<std::string>& sites);
  std::optional<JobQueue> query_tracked();
  void poll();
  /// Takes back the jobs that can never start as they are.
  void examine_waiting(const std::map<fs::path, JobStatus>& waiting);
  void settle(Tracked& job, const std::optional<JobStatus>& status);
  void end(const Tracked& job, Report report);
  void lost_contact(bool lost, const std::string& words = "");
  void note_once(const std::string& text);

  BatchSystem& system_;
  BatchSettings settings_;
  Resources limit_;
  fs::path attempts_;
  Observer& observer_;
  SignalWaiter signals_;
  std::map<fs::path, Tracked> jobs_;
  std::size_t submissions_ = 0;
  std::vector<Report> reports_;
  /// The steps that have met a limit on the number of jobs, and whether they wait for the next
  /// poll.
  std::map<std::string, bool> held_;
  std::set<std::string> notes_;
  Millis last_poll_ = 0;
  bool unreachable_ = false;
};

}  // namespace ccsflow
