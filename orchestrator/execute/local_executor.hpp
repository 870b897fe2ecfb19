#pragma once

#include <map>

#include "execute/executor.hpp"
#include "support/process.hpp"

namespace ccsflow {

/// Runs workers on this machine, within a budget of CPUs and memory. They die with this process.
class LocalExecutor final : public Executor {
 public:
  explicit LocalExecutor(const Resources& budget);
  ~LocalExecutor() override;

  Resources fit(const Resources& request, const Placement& /*placement*/) override {
    return capped(request, budget_);
  }
  bool has_room(const Resources& resources) const override;
  void submit(const Submission& submission) override;
  std::vector<Report> wait(Millis timeout) override;
  void stop_all() override;
  bool interrupted() const override { return signals_.stop_requested(); }

 private:
  void reap();

  Resources budget_;
  Resources used_{.cpus = 0};
  SignalWaiter signals_;
  std::map<pid_t, Submission> workers_;
  std::vector<Report> reports_;
};

}  // namespace ccsflow
