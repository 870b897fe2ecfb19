#include "workflow/names.hpp"

#include <algorithm>

namespace ccsflow {
namespace {

using Kind = Reference::Kind;

Strings valid_names(const Workflow& workflow, const Reference& reference, const Step* script) {
  Strings names;
  const auto add = [&](const std::string& prefix, const Strings& members) {
    for (const std::string& member : members) names.push_back(prefix + member);
  };
  add("params.", names_of(workflow.parameters));
  add("run.", keys_of(workflow.run));
  for (const Table& table : workflow.tables) add(table.name + ".", names_of(table.columns));
  for (const Step& step : workflow.steps) {
    // A check's metrics are known only once it has run.
    add((step.is_check ? "checks." : "steps.") + step.name + ".",
        step.is_check ? Strings{reference.name} : step.output_names());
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
  if (reference.kind != Kind::kColumn || find_named(workflow.tables, reference.owner)) return false;
  const int slip = reference.owner.size() < 4 ? 1 : 2;
  return std::ranges::none_of(
      valid_names(workflow, reference, &script),
      [&](const std::string& name) { return edit_distance(name, reference.text) <= slip; });
}

const Field* field_of(const Workflow& workflow, const Reference& reference) {
  if (reference.kind == Kind::kParameter) return find_named(workflow.parameters, reference.name);
  if (reference.kind != Kind::kColumn) return nullptr;
  return find_named(workflow.table(reference.owner).columns, reference.name);
}

bool names_file(const Workflow& workflow, const Reference& reference) {
  const Field* field = field_of(workflow, reference);
  return field ? field->is_file() : reference.kind == Kind::kStep;
}

bool is_single(const Workflow& workflow, const Reference& reference, const Step& step) {
  if (reference.kind == Kind::kColumn) return contains(step.dimensions, reference.text);
  if (reference.kind != Kind::kStep && reference.kind != Kind::kCheck) return true;
  return std::ranges::all_of(
      find_named(workflow.steps, reference.owner)->dimensions,
      [&](const std::string& dimension) { return contains(step.dimensions, dimension); });
}

}  // namespace ccsflow
