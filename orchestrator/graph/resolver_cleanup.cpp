// The part of the resolver that decides which outputs are no longer needed on disk.

#include <algorithm>

#include "graph/resolver.hpp"

namespace ccsflow {
namespace {

std::string reference_to(const Task& task, const std::string& output) {
  return fmt::format("steps.{}.{}", task.step->name, output);
}

std::map<std::string, std::uint64_t> output_sizes(const Record& record) {
  std::map<std::string, std::uint64_t> sizes;
  for (const OutputFile& file : record.files) sizes[file.output] += file.state.size;
  return sizes;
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

/// Removing an output saves its bytes, and risks all the work behind it, back to the nearest files
/// that stay. Two kinds of output make that a bad trade, since a change late in the workflow would
/// repeat the early steps for their sake alone.
bool Resolver::is_worth_keeping(TaskId id, const std::string& output) const {
  constexpr std::uint64_t kMaxSummaryBytes = std::uint64_t{64} << 20U;
  const Task& task = graph().task(id);
  if (contains(task.step->keep, output)) return true;
  const std::vector<const Step*>& readers = readers_.at(reference_to(task, output));
  const auto sizes = output_sizes(result(id));

  // A by-product, such as an aligner's counts, that goes to a step which the bulk does not go to.
  const auto bulk =
      std::ranges::max_element(sizes, {}, [](const auto& size) { return size.second; });
  const auto bulk_readers = readers_.find(reference_to(task, bulk->first));
  const auto reads_bulk = [&](const Step* reader) {
    return bulk_readers != readers_.end() && std::ranges::count(bulk_readers->second, reader) > 0;
  };
  if (!std::ranges::all_of(readers, reads_bulk)) return true;

  // The summary of a sample, which a step for the whole run needs whenever a sample is added.
  const auto is_sheet = [&](const std::string& scope) {
    return !expander_.workflow().table(scope.substr(0, scope.find('.'))).producer;
  };
  const Strings& each = task.step->each;
  return sizes.at(output) <= kMaxSummaryBytes && !each.empty() &&
         std::ranges::all_of(each, is_sheet) &&
         std::ranges::any_of(readers, [&](const Step* reader) { return reader->each.empty(); });
}

bool Resolver::is_spent(const Member& member) const {
  if (member.producer == kNoTask || !contributes(member)) return false;
  const Entry& entry = *tasks_[member.producer].entry;
  if (entry.requested) return false;
  for (const TaskId id : entry.tasks) {
    const Task& task = graph().task(id);
    if (is_final(task, member.name) || is_worth_keeping(id, member.name)) return false;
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
