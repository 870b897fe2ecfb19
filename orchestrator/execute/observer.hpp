#pragma once

#include "store/history.hpp"

namespace ccsflow {

struct RunningTask {
  std::string name;
  fs::path folder;
  Millis submitted = 0;
  std::string waits_for{};  ///< in a cluster's queue
};

struct Snapshot {
  std::size_t known = 0;  ///< tasks so far; tables made at run time add more
  std::size_t cached = 0;
  std::size_t completed = 0;
  std::size_t failed = 0;
  std::vector<RunningTask> running{};
};

/// Is told what a run does. The base class ignores it all.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void started(const TaskRow& /*task*/) {}
  /// `sequel` says what follows from a failure, such as a retry.
  virtual void ended(const TaskRow& /*task*/, const fs::path& /*folder*/,
                     const std::string& /*sequel*/) {}
  virtual void note(const std::string& /*text*/) {}
  /// Called about twice a second.
  virtual void update(const Snapshot& /*snapshot*/) {}
};

}  // namespace ccsflow
