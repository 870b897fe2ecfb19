#include "workflow/parser.hpp"

#include "workflow/checker.hpp"
#include "workflow/step_parser.hpp"
#include "workflow/toml_values.hpp"

namespace ccsflow {
namespace {

Table parse_table(const Toml& node, const Definitions& definitions) {
  expect_identifier(node);
  node.allow_only({"from", "rows", "columns", "label"});
  if (contains(reserved_roots(), node.name)) {
    node.place.refuse("a table cannot be named '{}'", node.name);
  }
  Table table{.name = node.name, .place = node.place, .label = node.texts("label")};
  for (const Toml& column : node.entries("columns")) table.columns.push_back(parse_field(column));
  if (!node.find("from") == !node.find("rows")) {
    node.place.refuse("table '{}' needs either 'from' or 'rows'", node.name);
  }
  if (const Toml* from = node.find("from")) {
    const std::vector<Binding> entries = definitions.bindings(from->name, template_of(*from));
    if (entries.size() != 1 || !entries[0].when.is_always() || !entries[0].where.is_always()) {
      from->place.refuse("a table comes from one file, with no list or condition");
    }
    table.from = entries[0].value;
  }
  if (const Toml* rows = node.find("rows")) {
    for (const Toml* row : rows->items()) table.rows.push_back(*row);
  }
  if (table.columns.empty() && !table.rows.empty()) {
    for (const Toml& cell : table.rows[0].children) table.columns.push_back({cell.name});
  }
  if (table.columns.empty()) node.place.refuse("table '{}' needs 'columns'", node.name);
  if (table.label.empty()) table.label = {table.columns[0].name};
  return table;
}

}  // namespace

std::string Workflow::fill(const Template& text) const {
  std::string result;
  for (const Template::Part& part : text.parts) {
    const std::string* value = part.options.empty() ? &part.text : nullptr;
    for (const Reference& option : part.options) {
      if (option.kind != Reference::Kind::kParameter) {
        text.place.refuse("only parameters can be named here, not {}", option.text);
      }
      if (!find_named(parameters, option.name)) {
        text.place.refuse("there is no parameter '{}'{}", option.name,
                          suggestion(option.name, names_of(parameters)));
      }
      if (!value && values.contains(option.name)) value = &values.at(option.name);
    }
    if (!value) text.place.refuse("{} has no value", part.text);
    result += *value;
  }
  return result;
}

std::string workflow_help(const Toml& document) {
  const Toml* about = document.find("workflow");
  if (!about) return "";
  about->allow_only({"help"});
  return about->text_or("help", "");
}

std::vector<Field> declared_parameters(const Toml& document) {
  std::vector<Field> parameters;
  for (const Toml& node : document.entries("params")) {
    expect_identifier(node);
    if (!node.is_table()) {
      node.place.refuse(
          "there is no parameter '{}' to set{} A new one is declared as {} = {{ type = "
          "\"string\", default = ... }}",
          node.name, parameters.empty() ? "." : suggestion(node.name, names_of(parameters)),
          node.name);
    }
    parameters.push_back(parse_field(node));
  }
  return parameters;
}

StringMap parameter_values(const std::vector<Field>& parameters, const StringMap& given) {
  StringMap values;
  Problems problems;
  for (const auto& [name, value] : given) {
    if (find_named(parameters, name)) continue;
    problems.add(
        fmt::format("unknown parameter '{}'{}", name, suggestion(name, names_of(parameters))));
  }
  for (const Field& field : parameters) {
    const auto text = given.contains(field.name) ? given.at(field.name) : field.fallback;
    try {
      if (text) values[field.name] = canonical_value(field, *text, fs::current_path());
    } catch (const Refusal& refusal) {
      problems.add(fmt::format("--{}: {}", field.name, refusal.what()));
    }
    if (!text && !field.optional) {
      problems.add(fmt::format("--{} is required{}{}", field.name, field.help.empty() ? "" : ": ",
                               field.help));
    }
  }
  problems.raise();
  return values;
}

Workflow build_workflow(const Toml& document, const StringMap& given, Plugins& plugins) {
  Workflow workflow;
  workflow.name = fs::path(document.name).stem();
  workflow.parameters = declared_parameters(document);
  workflow.values = parameter_values(workflow.parameters, given);
  const Definitions definitions(document);
  workflow.defined_names = definitions.names();
  Problems problems;
  for (const Toml& node : document.entries("tables")) {
    problems.attempt([&] { workflow.tables.push_back(parse_table(node, definitions)); });
  }
  for (const bool is_check : {true, false}) {
    for (const Toml& node : document.entries(is_check ? "checks" : "steps")) {
      problems.attempt([&] {
        if (find_named(workflow.steps, node.name)) {
          node.place.refuse("'{}' is the name of both a check and a step", node.name);
        }
        workflow.steps.push_back(parse_step(node, is_check, workflow, definitions, plugins));
      });
    }
  }
  problems.raise();
  if (workflow.steps.empty()) document.place.refuse("the workflow has no steps");
  check_workflow(workflow, definitions);
  return workflow;
}

}  // namespace ccsflow
