#include "workflow/checker.hpp"

#include <algorithm>

#include "workflow/names.hpp"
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

/// Turns the placeholders of a script into bindings, so that all it reads is in the task's key.
void link_script(const Workflow& workflow, Step& step) {
  for (Template::Part& part : step.run.parts) {
    if (part.options.size() == 1 && is_foreign(workflow, part.options[0], step)) {
      part.options.clear();
    }
    for (const Reference& option : part.options) {
      expect_known(workflow, option, step.run.place, &step);
    }
  }
  for (Template::Part& part : step.run.parts) {
    if (part.options.empty()) continue;
    const Reference first = part.options[0];
    if (first.kind == Kind::kInput || first.kind == Kind::kOutput || first.kind == Kind::kTask) {
      if (part.options.size() > 1) {
        step.run.place.refuse("{}: {} takes no fallback", part.text, first.text);
      }
      continue;
    }
    std::string name = first.text;
    for (std::size_t i = 1; i < part.options.size(); ++i) name += "-" + part.options[i].text;
    const bool is_file = names_file(workflow, first);
    std::vector<Binding>& bindings = is_file ? step.inputs : step.parameters;
    if (!find_named(bindings, name)) bindings.push_back({name, {{part}, step.run.place}});
    part.options = {{is_file ? Kind::kInput : Kind::kParameter, first.text, "", name}};
  }
}

/// Calls `visit(reference, place)` for each name in the step's conditions and bindings.
template <typename Visit>
void each_reference(Step& step, const Visit& visit) {
  const auto visit_node = [&](Condition& node) {
    if (node.name) visit(*node.name, node.place);
  };
  step.when.walk(visit_node);
  for (auto* bindings : {&step.inputs, &step.parameters, &step.publish}) {
    for (Binding& binding : *bindings) {
      binding.when.walk(visit_node);
      for (const Reference& reference : binding.value.references()) {
        visit(reference, binding.value.place);
      }
    }
  }
}

void link_step(const Workflow& workflow, Step& step) {
  if (!step.stage) link_script(workflow, step);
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
      step.place.refuse("each: there is no table or column '{}'{}", scope,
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

class ShapeChecker {
 public:
  ShapeChecker(const Workflow& workflow, Step& step) : workflow_(workflow), step_(step) {}

  void check() {
    check_condition(step_.when);
    for (Binding& input : step_.inputs) check_input(input);
    for (Binding& parameter : step_.parameters) check_parameter(parameter);
    for (Binding& result : step_.publish) {
      expect_among(result, step_.output_names(), "output");
      expect_text(result.value);
    }
    if (!step_.stage) return;
    for (const InputInfo& input : step_.stage->inputs) {
      if (!input.optional) expect_given(step_.inputs, input.name, "in");
    }
    for (const Field& parameter : step_.stage->parameters) {
      if (parameter.required()) expect_given(step_.parameters, parameter.name, "with");
    }
  }

 private:
  void expect_single(const Reference& reference, const Place& place) const {
    if (is_single(workflow_, reference, step_)) return;
    place.refuse(
        "{} has several values for one task of '{}', and one is needed here; see its 'each'",
        reference.text, step_.name);
  }

  void expect_text(const Template& text, bool takes_list = false) const {
    for (const Reference& reference : text.references()) {
      if (!takes_list) expect_single(reference, text.place);
      if (names_file(workflow_, reference)) {
        text.place.refuse("{} is a file, which can only be an input ('in')", reference.text);
      }
    }
  }

  void expect_among(Binding& binding, const Strings& names, const char* kind) const {
    check_condition(binding.when);
    if (contains(names, binding.name)) return;
    binding.value.place.refuse("{} has no {} '{}'{}",
                               step_.stage ? step_.stage->full_name() : step_.name, kind,
                               binding.name, suggestion(binding.name, names));
  }

  void expect_given(const std::vector<Binding>& bindings, const std::string& name,
                    const char* key) const {
    if (find_named(bindings, name)) return;
    step_.place.refuse("step '{}' must give {} its '{}' under '{}'", step_.name,
                       step_.stage->full_name(), name, key);
  }

  void check_condition(Condition& condition) const {
    condition.walk([&](Condition& node) {
      if (node.name) expect_single(*node.name, node.place);
      if (node.name && node.name->kind == Kind::kRun) {
        node.place.refuse("a condition cannot read {}, which depends on it", node.name->text);
      }
      if (node.name && node.name->kind == Kind::kStep) {
        node.place.refuse("a condition cannot read {}; make it a table and use its columns",
                          node.name->text);
      }
      if (node.op != Condition::Operator::kEqual) return;
      for (const std::size_t side : {0U, 1U}) {
        const auto& name = node.operands[side].name;
        const Field* field = name ? field_of(workflow_, *name) : nullptr;
        Condition& other = node.operands[1 - side];
        if (!field || field->is_file() || other.op != Condition::Operator::kLiteral) continue;
        other.literal = node.place.blame(
            name->text, [&] { return canonical_value(*field, other.literal, {}); });
      }
    });
  }

  void check_input(Binding& input) const {
    expect_among(input, step_.stage ? names_of(step_.stage->inputs) : Strings{input.name}, "input");
    const bool takes_list = !step_.stage || find_named(step_.stage->inputs, input.name)->list;
    const std::vector<Reference> references = input.value.references();
    for (const Reference& reference : references) {
      if (!takes_list || references.size() > 1) expect_single(reference, input.value.place);
      if (reference.kind == Kind::kStep && !input.value.is_one_placeholder()) {
        input.value.place.refuse("{{{}}} must be the whole of an input", reference.text);
      }
    }
  }

  void check_parameter(Binding& parameter) const {
    if (step_.stage) {
      expect_among(parameter, names_of(step_.stage->parameters), "parameter");
      return expect_text(parameter.value, parameter.name.ends_with("_list"));
    }
    if (parameter.value.references().size() > 1) expect_text(parameter.value);
  }

  const Workflow& workflow_;
  Step& step_;
};

}  // namespace

void check_workflow(Workflow& workflow) {
  Problems problems;
  for (Table& table : workflow.tables) problems.attempt([&] { link_table(workflow, table); });
  for (Step& step : workflow.steps) problems.attempt([&] { link_step(workflow, step); });
  problems.raise();
  order_steps(workflow);
  assign_dimensions(workflow);
  for (Step& step : workflow.steps) problems.attempt([&] { ShapeChecker(workflow, step).check(); });
  problems.raise();
}

}  // namespace ccsflow
