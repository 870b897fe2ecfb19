// The part of the expander that fills in what is known only once other tasks have ended.

#include <algorithm>

#include "graph/expander.hpp"
#include "graph/notes.hpp"

namespace ccsflow {
namespace {

/// A file that an ignored failure has left out of a gather takes its label with it.
Strings labels_of_made_files(const Task& task, const std::string& name, const Values& labels,
                             const Expander::Results& results) {
  std::optional<Strings> agreed;
  for (const std::vector<TaskId>& makers : labels.makers) {
    Strings kept;
    for (std::size_t i = 0; i < makers.size(); ++i) {
      if (makers[i] == kNoTask || results(makers[i])) kept.push_back(labels.items[i]);
    }
    if (agreed && kept != *agreed) {
      task.step->place.refuse(
          "{}: ignored failures have left its inputs with files for different values of {}",
          task.name, name);
    }
    agreed = std::move(kept);
  }
  return agreed.value_or(labels.items);
}

}  // namespace

Strings Expander::notes_for(const Task& task, const Results& results) const {
  Strings lines;
  for (const Awaited& awaited : task.awaited) {
    if (awaited.purpose != Awaited::Purpose::kNotes) continue;
    StepNotes notes;
    for (const Member& member : graph_.list(awaited.tasks).members) {
      const auto check = sources_.checks.find(member.producer);
      if (check != sources_.checks.end()) {
        notes.add(subject_of(member.producer), check->second.notes);
      } else if (const Record* record = results(member.producer)) {
        notes.add(subject_of(member.producer), record->notes);
      } else if (const Step& step = *graph_.task(member.producer).step;
                 step.on_error == FailurePolicy::kIgnore) {
        notes.add(
            subject_of(member.producer),
            {fmt::format("A task of the step {} did not finish, and the results are without it.",
                         step.name)});
      }
    }
    for (std::string& line : notes.lines()) {
      if (!contains(lines, line)) lines.push_back(std::move(line));
    }
  }
  return lines;
}

void Expander::complete(TaskId id, const Results& results) {
  const Task& task = graph_.task(id);
  for (std::size_t i = 0; i < task.parameters.size(); ++i) {
    const auto& [name, open] = task.parameters[i];
    if (!open->are_notes && open->makers.empty()) continue;
    Strings items = open->are_notes ? notes_for(task, results)
                                    : labels_of_made_files(task, name, *open, results);
    if (task.step->stage) items = {join_lines(items)};
    graph_.set_parameter(id, i, std::make_shared<const Values>(std::move(items)));
  }
}

}  // namespace ccsflow
