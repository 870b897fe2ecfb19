#include "workflow/names.hpp"

#include <algorithm>

namespace ccsflow {
namespace {

using Kind = Reference::Kind;

Strings valid_names(const Workflow& workflow, const Reference& reference, const Step* script) {
  Strings names = workflow.defined_names;
  names.emplace_back(kNotesName);
  const auto add = [&](const std::string& prefix, const Strings& members) {
    for (const std::string& member : members) names.push_back(prefix + member);
  };
  add("params.", names_of(workflow.parameters));
  add("run.", keys_of(workflow.run));
  for (const Table& table : workflow.tables) add(table.name + ".", names_of(table.columns));
  for (const Step& step : workflow.steps) {
    if (!step.is_check) {
      add("steps." + step.name + ".", step.output_names());
      continue;
    }
    // Metrics that are not declared are known only once the check has run.
    add("checks." + step.name + ".",
        step.metrics.empty() ? Strings{reference.name} : names_of(step.metrics));
  }
  if (script) {
    add("in.", names_of(script->inputs));
    add("out.", script->output_names());
    add("task.", {"cpus", "memory_mb", "missing"});
  }
  return names;
}

}  // namespace

void expect_known(const Workflow& workflow, const Reference& reference, const Place& place,
                  const Step* script) {
  const Strings names = valid_names(workflow, reference, script);
  if (!contains(names, reference.text)) {
    place.refuse("unknown name '{}'{}", reference.text, suggestion(reference.text, names));
  }
}

bool is_foreign(const Workflow& workflow, const Reference& reference, const Step& script) {
  if (!reference.along.empty()) return false;
  if (reference.kind != Kind::kColumn || find_named(workflow.tables, reference.owner)) return false;
  const int slip = reference.owner.size() < 4 ? 1 : 2;
  return std::ranges::none_of(
      valid_names(workflow, reference, &script),
      [&](const std::string& name) { return edit_distance(name, reference.text) <= slip; });
}

const Field* field_of(const Workflow& workflow, const Reference& reference) {
  if (reference.kind == Kind::kParameter) return find_named(workflow.parameters, reference.name);
  if (reference.kind == Kind::kCheck) {
    return find_named(find_named(workflow.steps, reference.owner)->metrics, reference.name);
  }
  if (reference.kind != Kind::kColumn) return nullptr;
  return find_named(workflow.table(reference.owner).columns, reference.name);
}

bool names_file(const Workflow& workflow, const Reference& reference) {
  const Field* field = field_of(workflow, reference);
  return field ? field->is_file() || field->type == "files" : reference.kind == Kind::kStep;
}

const Strings& source_dimensions(const Workflow& workflow, const Reference& reference) {
  static const Strings none;
  if (reference.kind == Kind::kColumn) return workflow.table(reference.owner).dimensions;
  if (reference.kind != Kind::kStep && reference.kind != Kind::kCheck) return none;
  return find_named(workflow.steps, reference.owner)->dimensions;
}

bool is_single(const Workflow& workflow, const Reference& reference, const Strings& dimensions) {
  if (reference.kind == Kind::kColumn) return contains(dimensions, reference.text);
  return std::ranges::all_of(
      source_dimensions(workflow, reference),
      [&](const std::string& dimension) { return contains(dimensions, dimension); });
}

}  // namespace ccsflow
