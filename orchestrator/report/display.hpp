#pragma once

#include <unistd.h>

#include <set>

#include "execute/observer.hpp"

namespace ccsflow {

/// "42%, 1.2k CpGs/s, 3m 10s left" for a task that reports progress; otherwise its running time.
std::string describe_progress(const std::optional<Progress>& progress, Millis elapsed);

/// Shows a run on standard error: a live summary on a terminal, and plain lines anywhere else.
class Display final : public Observer {
 public:
  ~Display() override { erase_summary(); }

  void started(const TaskRow& task) override;
  void ended(const TaskRow& task, const fs::path& folder, const std::string& sequel) override;
  void note(const std::string& text) override;
  void update(const Snapshot& snapshot) override;
  /// Findings are held back for the end of the run.
  void show_findings();

 private:
  void print(const std::string& lines);
  void erase_summary();

  bool terminal_ = ::isatty(STDERR_FILENO) != 0 && environment("TERM") != "dumb";
  std::size_t summary_lines_ = 0;
  Millis last_plain_update_ = now();
  std::set<std::string> notes_shown_;
  std::set<std::string> findings_;
};

}  // namespace ccsflow
