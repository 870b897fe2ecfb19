// The part of the resolver that decides which outputs are no longer needed on disk.

#include <algorithm>

#include "graph/resolver.hpp"

namespace ccsflow {
namespace {

std::string reference_to(const Task& task, const std::string& output) {
  return fmt::format("steps.{}.{}", task.step->name, output);
}

}  // namespace

/// A final output is wanted for its own sake: it is published, is a table, or no step reads it.
bool Resolver::is_final(const Task& task, const std::string& output) const {
  const std::string reference = reference_to(task, output);
  return !readers_.contains(reference) ||
         std::ranges::any_of(task.publish,
                             [&](const auto& result) { return result.first == output; }) ||
         std::ranges::any_of(expander_.workflow().tables, [&](const Table& table) {
           return table.producer && table.producer->text == reference;
         });
}

bool Resolver::is_spent(const Member& member) const {
  if (member.producer == kNoTask || !contributes(member)) return false;
  const Entry& entry = *tasks_[member.producer].entry;
  if (entry.requested) return false;
  for (const TaskId id : entry.tasks) {
    const Task& task = graph().task(id);
    if (is_final(task, member.name)) return false;
    for (const Step* reader : readers_.at(reference_to(task, member.name))) {
      if (!expander_.expansion(*reader)) return false;
    }
    for (const ListId list : graph().lists_fed_by(id)) {
      if (lists_[list].open_readers > 0 && graph().list(list).members[0].name == member.name) {
        return false;
      }
    }
  }
  return true;
}

std::uint64_t Resolver::remove_intermediates() {
  std::uint64_t freed = 0;
  for (const ListId id : std::exchange(maybe_spent_, {})) {
    if (lists_[id].open_readers > 0) continue;
    std::set<const Entry*> seen;
    for (const Member& member : graph().list(id).members) {
      if (member.producer == kNoTask || !seen.insert(tasks_[member.producer].entry).second ||
          !is_spent(member)) {
        continue;
      }
      Entry& entry = *tasks_[member.producer].entry;
      freed += cache_.remove_output(entry.key, entry.result.value(), member.name);
      for (const TaskId task : entry.tasks) {
        for (const ListId list : graph().lists_fed_by(task)) {
          if (lists_[list].missing_members == 0) lists_[list].requested = false;
        }
      }
    }
  }
  return freed;
}

}  // namespace ccsflow
