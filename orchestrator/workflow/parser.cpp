#include "workflow/parser.hpp"

#include <algorithm>

#include "workflow/checker.hpp"

namespace ccsflow {
namespace {

Template template_of(const Toml& node) { return parse_template(node.text(), node.place); }

std::string typed(const Toml& node, const std::string& text, Field field) {
  field.name = node.name;
  return node.place.blame(node.name,
                          [&] { return canonical_value(field, text, node.place.folder()); });
}

std::string typed_or(const Toml& table, const char* key, const Field& field, const char* fallback) {
  const Toml* node = table.find(key);
  return node ? typed(*node, node->text(), field) : fallback;
}

Field of_type(const char* type) { return {.name = "", .type = type}; }

void expect_identifier(const Toml& node) {
  if (!is_identifier(node.name)) {
    node.place.refuse("'{}' is not a valid name: use letters, digits and underscores", node.name);
  }
}

Field parse_field(const Toml& node) {
  node.allow_only({"type", "default", "help", "choices", "min", "max", "optional", "unique"});
  Field field{
      .name = node.name, .help = node.text_or("help", ""), .choices = node.texts("choices")};
  field.type = typed_or(node, "type", {.name = "", .choices = field_types()}, "string");
  field.optional = typed_or(node, "optional", of_type("boolean"), "false") == "true";
  field.unique = typed_or(node, "unique", of_type("boolean"), "false") == "true";
  if (node.find("min")) field.minimum = std::stod(typed_or(node, "min", of_type("number"), ""));
  if (node.find("max")) field.maximum = std::stod(typed_or(node, "max", of_type("number"), ""));
  if (const Toml* fallback = node.find("default")) {
    // A default file need not exist unless it is used.
    const std::string& text = fallback->text();
    field.fallback = field.is_file() && !text.starts_with(kAssetScheme)
                         ? absolute_from(fallback->place.folder(), text).string()
                         : typed(*fallback, text, field);
  }
  return field;
}

Table parse_table(const Toml& node) {
  expect_identifier(node);
  node.allow_only({"from", "rows", "columns", "label"});
  if (contains(reserved_roots(), node.name)) {
    node.place.refuse("a table cannot be named '{}'", node.name);
  }
  Table table{.name = node.name, .place = node.place, .label = node.texts("label")};
  for (const Toml& column : node.entries("columns")) {
    expect_identifier(column);
    table.columns.push_back(
        column.is_table() ? parse_field(column)
                          : Field{column.name, typed(column, column.text(),
                                                     {.name = "", .choices = field_types()})});
  }
  if (!node.find("from") == !node.find("rows")) {
    node.place.refuse("table '{}' needs either 'from' or 'rows'", node.name);
  }
  if (const Toml* from = node.find("from")) table.from = template_of(*from);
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

Condition condition_of(const Toml& table) {
  const Toml* when = table.find("when");
  return when ? parse_condition(when->text(), when->place) : Condition{};
}

Binding parse_binding(const Toml& item) {
  if (item.is_table()) item.allow_only({"value", "when"});
  return {item.name, template_of(item.is_table() ? item.at("value") : item), condition_of(item)};
}

std::vector<Binding> parse_bindings(const Toml& step, const char* key) {
  std::vector<Binding> bindings;
  for (const Toml& entry : step.entries(key)) {
    expect_identifier(entry);
    for (const Toml* item : entry.items()) bindings.push_back(parse_binding(*item));
  }
  return bindings;
}

/// For a setting that depends on parameters alone.
std::string first_that_applies(const Toml& entry, const Workflow& workflow) {
  for (const Toml* item : entry.items()) {
    const Binding binding = parse_binding(*item);
    const auto look_up = [&](const Reference& name) {
      return workflow.fill({{{name.text, {name}}}, item->place});
    };
    if (binding.when.holds(look_up) == true) return workflow.fill(binding.value);
  }
  entry.place.refuse("none of the values of '{}' applies", entry.name);
}

StringMap parse_shell_outputs(const Toml& step) {
  StringMap outputs;
  for (const Toml& entry : step.entries("out")) {
    expect_identifier(entry);
    const fs::path file = absolute_from({}, entry.text());
    if (file.empty() || file.is_absolute() || entry.text().starts_with("..") ||
        file.native().starts_with('.') || !template_of(entry).references().empty()) {
      entry.place.refuse(
          "output '{}' must be a fixed name inside the task's folder that does not "
          "start with a dot; 'publish' gives results their final names",
          entry.name);
    }
    for (const auto& [other, path] : outputs) {
      if (is_within(file, path) || is_within(path, file)) {
        entry.place.refuse("outputs '{}' and '{}' overlap", other, entry.name);
      }
    }
    outputs[entry.name] = file;
  }
  return outputs;
}

void parse_policies(const Toml& node, const Workflow& workflow, Step& step) {
  static const Strings policies = {"continue", "finish", "terminate", "ignore"};
  for (const Toml& entry : node.children) {
    const auto text = [&] { return first_that_applies(entry, workflow); };
    const auto count = [&](double least) {
      constexpr double kMost = 1e6;
      return std::stoi(typed(entry, text(),
                             {.name = "", .type = "integer", .minimum = least, .maximum = kMost}));
    };
    const auto amount = [&](auto parse) {
      return entry.place.blame(entry.name, [&, value = text()] { return parse(value); });
    };
    if (entry.name == "cpus") step.resources.cpus = count(1);
    if (entry.name == "memory") step.resources.memory = amount(parse_memory);
    if (entry.name == "time") step.resources.time = amount(parse_duration);
    if (entry.name == "gpu") step.gpu = typed(entry, text(), of_type("boolean")) == "true";
    if (entry.name == "retries") {
      step.retries = count(0);
      step.retry_any_failure = true;
    }
    if (entry.name == "on_error") {
      const std::string policy = typed(entry, text(), {.name = "", .choices = policies});
      step.on_error =
          static_cast<FailurePolicy>(std::ranges::find(policies, policy) - policies.begin());
    }
  }
}

Step parse_step(const Toml& node, bool is_check, const Workflow& workflow, Plugins& plugins) {
  expect_identifier(node);
  Strings keys = {"each", "when", "in", "uses", "with"};
  if (!is_check) {
    keys.insert(keys.end(), {"run", "out", "tools", "publish", "cpus", "memory", "time", "gpu",
                             "retries", "on_error"});
  }
  node.allow_only(keys);
  if (!node.find("uses") == !node.find("run")) {
    node.place.refuse("'{}' needs either 'uses' (a plugin's stage) or 'run' (a script)", node.name);
  }
  for (const Toml& entry : node.children) {
    if (node.find("uses") ? contains({"out", "tools"}, entry.name) : entry.name == "with") {
      entry.place.refuse("'{}' does not go with '{}'", entry.name,
                         node.find("uses") ? "uses" : "run");
    }
  }
  Step step{.name = node.name,
            .place = node.place,
            .is_check = is_check,
            .shell_outputs = parse_shell_outputs(node),
            .tools = node.texts("tools"),
            .each = node.texts("each"),
            .when = condition_of(node),
            .inputs = parse_bindings(node, "in"),
            .parameters = parse_bindings(node, "with"),
            .publish = parse_bindings(node, "publish")};
  if (const Toml* uses = node.find("uses")) {
    step.uses = template_of(*uses);
    const std::string name = workflow.fill(step.uses);
    step.stage = uses->place.blame("uses", [&] { return &plugins.stage(name); });
    step.tools = step.stage->tools;
  } else {
    step.run = template_of(node.at("run"));
  }
  parse_policies(node, workflow, step);
  return step;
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
  Problems problems;
  for (const Toml& node : document.entries("tables")) {
    problems.attempt([&] { workflow.tables.push_back(parse_table(node)); });
  }
  for (const bool is_check : {true, false}) {
    for (const Toml& node : document.entries(is_check ? "checks" : "steps")) {
      problems.attempt([&] {
        if (find_named(workflow.steps, node.name)) {
          node.place.refuse("'{}' is the name of both a check and a step", node.name);
        }
        workflow.steps.push_back(parse_step(node, is_check, workflow, plugins));
      });
    }
  }
  problems.raise();
  if (workflow.steps.empty()) document.place.refuse("the workflow has no steps");
  check_workflow(workflow);
  return workflow;
}

}  // namespace ccsflow
