#pragma once

#include "graph/task_graph.hpp"

namespace ccsflow {

/// The notes of a step's tasks, with each said once however many tasks made it.
class StepNotes {
 public:
  struct Note {
    std::string text;
    Strings subjects;  ///< the labels of the tasks that made it
    /// "a.bam; b.bam and 40 more: TEXT"
    std::string with_subjects() const;
  };

  void add(const Task& task, const Strings& notes);

  const std::vector<Note>& notes() const { return notes_; }
  /// For {run.notes}, which is part of a key: one line a note, with no folders, and with subjects
  /// only where some of the tasks did not make it.
  Strings lines() const;

 private:
  std::size_t tasks_ = 0;
  std::vector<Note> notes_;
  std::unordered_map<std::string, std::size_t> positions_;
};

}  // namespace ccsflow
