#pragma once

#include "execute/observer.hpp"
#include "execute/slurm.hpp"
#include "support/process.hpp"

namespace ccsflow {

/// Runs workers as Slurm jobs. Before a job is submitted, its unique name is written into its
/// task's folder, so that it is found again after a lost answer or by a later scheduler. Jobs
/// outlive this object unless stop_all() is called.
class SlurmExecutor final : public Executor {
 public:
  SlurmExecutor(slurm::Settings settings, const Resources& limit, fs::path attempts,
                Observer& observer);

  Resources limit() const override { return limit_; }
  bool has_room(const Resources& /*resources*/) const override {
    return jobs_.size() < settings_.queue_size;
  }
  void submit(const Submission& submission) override {
    jobs_.emplace(submission.folder, Tracked{submission});
  }
  std::vector<Report> wait(Millis timeout) override;
  void stop_all() override;
  bool interrupted() const override { return signals_.stop_requested(); }

  std::vector<fs::path> survivors() override;
  void adopt(const Submission& submission) override;

 private:
  struct Tracked {
    Submission submission;
    std::string name{};  ///< empty until it is submitted
    std::size_t index = 0;
    std::string id{};  ///< empty until Slurm has confirmed it
    Millis submitted = 0;
    Millis ended = 0;  ///< when Slurm was first seen to say so
  };

  void submit_new();
  void submit_together(const std::vector<Tracked*>& jobs);
  void accept(Tracked& job, const std::string& id);
  void poll();
  void settle(Tracked& job, const std::string& state);
  void end(const Tracked& job, Record seen, bool certain);
  void lost_contact(bool lost);

  slurm::Settings settings_;
  Resources limit_;
  fs::path attempts_;
  Observer& observer_;
  SignalWaiter signals_;
  std::map<fs::path, Tracked> jobs_;
  std::vector<Report> reports_;
  Millis last_poll_ = 0;
  bool unreachable_ = false;
};

}  // namespace ccsflow
