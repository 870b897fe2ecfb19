#include "workflow/checker.hpp"

#include <algorithm>

#include "workflow/names.hpp"
#include "workflow/shapes.hpp"
#include "workflow/step_order.hpp"

namespace ccsflow {
namespace {

using Kind = Reference::Kind;

void link_table(const Workflow& workflow, Table& table) {
  for (const std::string& column : table.label) {
    if (find_named(table.columns, column)) continue;
    table.place.refuse("label: there is no column '{}'{}", column,
                       suggestion(column, names_of(table.columns)));
  }
  if (!table.from) return;
  for (const Reference& reference : table.from->references()) {
    expect_known(workflow, reference, table.from->place);
    if (reference.kind == Kind::kStep && table.from->source() == "{" + reference.text + "}") {
      table.producer = reference;
    }
  }
}

/// Makes one placeholder of a script an input or a parameter of its step, and returns its new name.
Reference bind_placeholder(const Workflow& workflow, const Definitions& definitions, Step& step,
                           const Template::Part& part) {
  Strings words;
  for (const Reference& option : part.options) {
    words.push_back(option.along.empty() ? option.text : option.along + "." + option.text);
  }
  const std::string name = fmt::to_string(fmt::join(words, "-"));
  const std::vector<Binding> entries = definitions.bindings(name, {{part}, step.run.place});
  bool is_file = false;
  for (const Binding& entry : entries) {
    for (const Reference& option : entry.value.references()) {
      expect_known(workflow, option, entry.value.place, &step);
    }
    const std::vector<Reference> options = entry.value.references();
    is_file = is_file || (!options.empty() && names_file(workflow, options[0]));
  }
  std::vector<Binding>& bindings = is_file ? step.inputs : step.parameters;
  if (!find_named(bindings, name)) {
    bindings.insert(bindings.end(), entries.begin(), entries.end());
    if (entries.empty()) bindings.push_back({name, {{}, step.run.place}});
  }
  return {is_file ? Kind::kInput : Kind::kParameter, part.options[0].text, "", name};
}

/// Turns the placeholders of a script into bindings, so that all it reads is in the task's key.
void link_script(const Workflow& workflow, const Definitions& definitions, Step& step) {
  const Place& place = step.run.place;
  for (Template::Part& part : step.run.parts) {
    if (part.options.size() == 1 && !definitions.defines(part.options[0], place) &&
        is_foreign(workflow, part.options[0], step)) {
      part.options.clear();
    }
    for (const Reference& option : part.options) {
      if (!definitions.defines(option, place)) expect_known(workflow, option, place, &step);
    }
  }
  for (Template::Part& part : step.run.parts) {
    if (part.options.empty()) continue;
    const Reference& first = part.options[0];
    if (first.kind != Kind::kInput && first.kind != Kind::kOutput && first.kind != Kind::kTask) {
      part.options = {bind_placeholder(workflow, definitions, step, part)};
    } else if (part.options.size() > 1) {
      place.refuse("{}: {} takes no fallback", part.text, first.text);
    }
  }
}

/// Calls `visit(reference, place)` for each name in the step's conditions and bindings.
template <typename Visit>
void each_reference(const Step& step, const Visit& visit) {
  const auto visit_node = [&](const Condition& node) {
    if (node.name) visit(*node.name, node.place);
  };
  step.when.walk(visit_node);
  for (const auto* bindings : {&step.inputs, &step.parameters, &step.publish}) {
    for (const Binding& binding : *bindings) {
      binding.when.walk(visit_node);
      binding.where.walk(visit_node);
      for (const Reference& reference : binding.value.references()) {
        visit(reference, binding.value.place);
      }
    }
  }
}

void link_after(const Workflow& workflow, Step& step) {
  for (const std::string& name : step.after) {
    const Step* earlier = find_named(workflow.steps, name);
    if (!earlier || earlier->is_check) {
      step.place.refuse("after: there is no step '{}'{}", name,
                        suggestion(name, names_of(workflow.steps)));
    }
    step.needed_steps.insert(name);
  }
}

/// {run.notes} covers every step but those that use it, and those that need one of them. The steps
/// must be in order, and those others are moved to the end.
void link_notes(Workflow& workflow) {
  std::set<std::string> listeners;
  std::set<std::string> late;
  Strings noted;
  for (const Step& step : workflow.steps) {
    each_reference(step, [&](const Reference& reference, const Place&) {
      if (reference.text == kNotesName) listeners.insert(step.name);
    });
    const auto is_late = [&](const std::string& name) { return late.contains(name); };
    if (listeners.contains(step.name) || std::ranges::any_of(step.needed_steps, is_late)) {
      late.insert(step.name);
    } else {
      noted.push_back(step.name);
    }
  }
  for (Step& step : workflow.steps) {
    if (listeners.contains(step.name)) step.noted_steps = noted;
  }
  std::ranges::stable_partition(workflow.steps,
                                [&](const Step& step) { return !late.contains(step.name); });
}

void link_step(const Workflow& workflow, const Definitions& definitions, Step& step) {
  if (!step.stage) link_script(workflow, definitions, step);
  link_after(workflow, step);
  const auto need_table = [&](const std::string& name) {
    step.needed_tables.insert(name);
    if (const auto& producer = workflow.table(name).producer) {
      step.needed_steps.insert(producer->owner);
    }
  };
  Strings scopes = names_of(workflow.tables);
  for (const Table& table : workflow.tables) {
    for (const Field& column : table.columns) scopes.push_back(table.name + "." + column.name);
  }
  for (const std::string& scope : step.each) {
    if (!contains(scopes, scope)) {
      std::ranges::move(definitions.scope_names(), std::back_inserter(scopes));
      step.place.refuse("each: there is no table, column or scope '{}'{}", scope,
                        suggestion(scope, scopes));
    }
    need_table(scope.substr(0, scope.find('.')));
  }
  each_reference(step, [&](const Reference& reference, const Place& place) {
    expect_known(workflow, reference, place);
    if (reference.kind == Kind::kColumn) need_table(reference.owner);
    if (reference.kind == Kind::kStep || reference.kind == Kind::kCheck) {
      step.needed_steps.insert(reference.owner);
    }
  });
  for (const std::string& needed : step.needed_steps) {
    if (step.is_check && !find_named(workflow.steps, needed)->is_check) {
      step.place.refuse("check '{}' runs before every step, so it cannot use '{}'", step.name,
                        needed);
    }
  }
}

void assign_dimensions(Workflow& workflow) {
  const auto fill_tables = [&](const Step* producer) {
    for (Table& table : workflow.tables) {
      if ((table.producer ? table.producer->owner : "") != (producer ? producer->name : "")) {
        continue;
      }
      if (producer) table.dimensions = producer->dimensions;
      table.dimensions.push_back(table.name + "#");
      for (const Field& column : table.columns) {
        table.dimensions.push_back(table.name + "." + column.name);
      }
    }
  };
  fill_tables(nullptr);
  for (Step& step : workflow.steps) {
    for (const std::string& scope : step.each) {
      const Table* table = find_named(workflow.tables, scope);
      for (const std::string& dimension : table ? table->dimensions : Strings{scope}) {
        if (!contains(step.dimensions, dimension)) step.dimensions.push_back(dimension);
      }
    }
    fill_tables(&step);
  }
}

}  // namespace

void check_workflow(Workflow& workflow, const Definitions& definitions) {
  Problems problems;
  for (Table& table : workflow.tables) problems.attempt([&] { link_table(workflow, table); });
  for (Step& step : workflow.steps) {
    problems.attempt([&] { link_step(workflow, definitions, step); });
  }
  problems.raise();
  order_steps(workflow);
  link_notes(workflow);
  assign_dimensions(workflow);
  for (Step& step : workflow.steps) problems.attempt([&] { check_shapes(workflow, step); });
  problems.raise();
}

}  // namespace ccsflow
