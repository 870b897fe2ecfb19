#include "graph/binder.hpp"

#include "workflow/names.hpp"

namespace ccsflow {
namespace {

using Kind = Reference::Kind;

std::shared_ptr<const Values> make_values(Strings items) {
  FieldDigest digest;
  for (const std::string& item : items) digest.add(item);
  std::string summary =
      items.size() == 1 ? items[0] : fmt::format("{} values {}", items.size(), digest.finish());
  return std::make_shared<const Values>(Values{std::move(items), std::move(summary)});
}

}  // namespace

Binder::Binder(const Workflow& workflow, const Sources& sources, const Step& step,
               const Relation& scope, TaskGraph& graph, Assets& assets)
    : workflow_(workflow),
      sources_(sources),
      step_(step),
      scope_(scope),
      graph_(graph),
      assets_(assets) {}

Binder::Found Binder::collect(const Reference& reference, const Matcher::Matches& matches) const {
  Found found;
  Strings items;
  const bool single = is_single(workflow_, reference, step_);
  for (const std::uint32_t index : matches) {
    if (reference.kind == Kind::kColumn) {
      const Relation& table = sources_.tables.at(reference.owner);
      const Row& row = table.rows[index];
      const std::string& value = row.values[table.position(reference.text)];
      if (row.kind == Row::Kind::kUnwritten) return {.unknown = true, .writer = row.writer};
      if (row.kind == Row::Kind::kReal && !value.empty()) items.push_back(value);
      if (single) break;
      continue;
    }
    const TaskId id = sources_.steps.at(reference.owner).first + index;
    if (graph_.task(id).kind == Task::Kind::kSkipped) continue;
    if (reference.kind == Kind::kStep) {
      found.outputs.push_back({id, reference.name});
      continue;
    }
    if (!sources_.facts.contains(id)) return {.unknown = true, .refused = true};
    const StringMap& facts = sources_.facts.at(id);
    if (!facts.contains(reference.name)) {
      step_.place.refuse("check '{}' reports no '{}'{}", reference.owner, reference.name,
                         suggestion(reference.name, keys_of(facts)));
    }
    if (!facts.at(reference.name).empty()) items.push_back(facts.at(reference.name));
  }
  // A gather over an empty table is an empty list, but one over skipped tasks has no value.
  if (!items.empty() || !found.outputs.empty() || (matches.empty() && !single)) {
    found.values = make_values(std::move(items));
  }
  return found;
}

Binder::Found& Binder::find(const Reference& reference) {
  const Matcher::Matches* matches = nullptr;
  if (reference.kind != Kind::kParameter && reference.kind != Kind::kRun) {
    const bool is_table = reference.kind == Kind::kColumn;
    const Relation& source =
        is_table ? sources_.tables.at(reference.owner) : sources_.steps.at(reference.owner).scope;
    matches =
        matchers_.try_emplace((is_table ? "" : ".") + reference.owner, source, scope_.dimensions)
            .first->second.match(*row_);
    if (!matches) return unknown_;
  }
  const auto [entry, fresh] = found_.try_emplace({reference.text, matches});
  if (fresh && matches) entry->second = collect(reference, *matches);
  const StringMap& values = reference.kind == Kind::kRun ? workflow_.run : workflow_.values;
  if (fresh && !matches && values.contains(reference.name)) {
    entry->second.values = make_values({values.at(reference.name)});
  }
  return entry->second;
}

Binder::Found& Binder::first_present(const Template::Part& part) {
  Found* found = nullptr;
  for (const Reference& option : part.options) {
    found = &find(option);
    if (found->present() || found->unknown) break;
  }
  if (found->unknown) {
    met_unknown_ = true;
    met_refusal_ = met_refusal_ || found->refused;
    task_.kind = Task::Kind::kPlaceholder;
    if (task_.writer == kNoTask) task_.writer = found->writer;
  }
  return *found;
}

std::optional<std::string> Binder::text_of(const Template& text, bool as_result_name) {
  std::string result;
  for (const Template::Part& part : text.parts) {
    if (part.options.empty()) {
      result += part.text;
      continue;
    }
    const Found& found = first_present(part);
    if (!found.present()) return std::nullopt;
    const std::string value = fmt::format("{}", fmt::join(found.values->items, "\n"));
    if (as_result_name && value.find('/') != value.npos) {
      text.place.refuse("{} is '{}', and a slash cannot be part of a result's name", part.text,
                        value);
    }
    result += value;
  }
  return result;
}

bool Binder::applies(const Condition& condition) {
  met_unknown_ = false;
  const auto before = std::pair(task_.kind, met_refusal_);
  const auto truth = condition.holds([&](const Reference& name) -> std::optional<std::string> {
    const Found& found = first_present({"", {name}});
    if (found.unknown) return std::nullopt;
    return found.present() ? found.values->summary : "";
  });
  if (truth) std::tie(task_.kind, met_refusal_) = before;
  return truth.value_or(true);
}

ListId Binder::outside_list(const Strings& paths, const fs::path& base) {
  static const Field file{.name = "", .type = "file"};
  FileList list;
  for (const std::string& path : paths) {
    list.members.push_back({kNoTask, assets_.resolve(canonical_value(file, path, base))});
  }
  if (paths.size() != 1) return graph_.add(std::move(list));
  const auto [entry, fresh] = single_files_.try_emplace(list.members[0].name);
  if (fresh) entry->second = graph_.add(std::move(list));
  return entry->second;
}

std::optional<ListId> Binder::list_of(const Binding& input) {
  const Template& text = input.value;
  const auto outside = [&](const Strings& paths) {
    // A path written in the workflow counts from its file, and one that the user gave from here.
    const bool written = text.parts.empty() || text.parts[0].options.empty();
    return text.place.blame(input.name, [&] {
      return outside_list(paths, written ? text.place.folder() : fs::current_path());
    });
  };
  if (!text.is_one_placeholder()) {
    const auto path = text_of(text);
    return path ? std::optional(outside({*path})) : std::nullopt;
  }
  Found& found = first_present(text.parts[0]);
  if (found.present() && !found.list) {
    found.list = found.outputs.empty() ? outside(found.values->items)
                                       : graph_.add(FileList{std::move(found.outputs)});
  }
  return found.list;
}

/// These two return false if the task lacks something that it needs.
bool Binder::bind_parameters() {
  if (!step_.stage) {
    static const auto nothing = make_values({""});
    for (const Binding& binding : step_.parameters) {
      const Found& found = first_present(binding.value.parts[0]);
      task_.parameters.emplace_back(binding.name, found.present() ? found.values : nothing);
    }
    return true;
  }
  for (const Field& field : step_.stage->parameters) {
    std::optional<std::string> value;
    bool unknown = false;
    for (const Binding& binding : step_.parameters) {
      if (binding.name != field.name || value || !applies(binding.when)) continue;
      const auto text = text_of(binding.value);
      unknown = unknown || met_unknown_;
      if (text) {
        value = binding.value.place.blame(field.name,
                                          [&] { return canonical_value(field, *text, {}); });
      }
    }
    if (unknown) continue;
    if (!value) value = field.fallback;
    if (!value) return false;
    auto& shared = stage_values_[*value];
    if (!shared) shared = make_values({*value});
    task_.parameters.emplace_back(field.name, shared);
  }
  return true;
}

bool Binder::bind_inputs() {
  std::map<std::string, std::size_t> counts;
  for (const Binding& binding : step_.inputs) {
    std::size_t& count = counts[binding.name];
    if (!applies(binding.when)) continue;
    const auto list = list_of(binding);
    if (list) task_.inputs.emplace_back(binding.name, *list);
    if (list || met_unknown_) ++count;
  }
  for (const auto& [name, count] : counts) {
    if (count == 0 && step_.requires_input(name)) return false;
  }
  if (!step_.stage) return true;
  for (const InputInfo& input : step_.stage->inputs) {
    if (counts[input.name] > 1 && !input.list && task_.kind == Task::Kind::kReal) {
      step_.place.refuse("{} takes one file as '{}'", step_.stage->full_name(), input.name);
    }
    if (counts[input.name] > 0 || input.asset.empty()) continue;
    const std::string asset = input.default_file(task_.stage_parameters());
    if (!asset.empty()) task_.inputs.emplace_back(input.name, outside_list({asset}, {}));
  }
  return true;
}

void Binder::bind_results() {
  constexpr std::size_t kLongestName = 220;  // leaves room for a draft's and an index's suffix
  for (const Binding& binding : step_.publish) {
    if (!applies(binding.when)) continue;
    const auto text = text_of(binding.value, true);
    if (met_unknown_) continue;
    if (!text) {
      binding.value.place.refuse("'{}' names something with no value", binding.value.source());
    }
    const fs::path path = fs::path(*text).lexically_normal();
    const bool climbs = contains(split(*text, '/'), "..");
    if (climbs || path.is_absolute() || path.filename().empty() || path == "." ||
        *path.begin() == "pipeline_info" || path.filename().native().size() > kLongestName) {
      binding.value.place.refuse("'{}' is not a usable name inside the results folder", *text);
    }
    task_.publish.emplace_back(binding.name, path);
  }
}

Task Binder::bind(const Row& row) {
  row_ = &row;
  met_refusal_ = false;
  task_ = {.step = &step_,
           .kind = row.kind == Row::Kind::kUnwritten ? Task::Kind::kPlaceholder : Task::Kind::kReal,
           .writer = row.writer};
  if (row.kind == Row::Kind::kSkipped || !applies(step_.when) || met_refusal_ ||
      !bind_parameters() || !bind_inputs() || met_refusal_) {
    return {.step = &step_, .kind = Task::Kind::kSkipped};
  }
  bind_results();
  return std::move(task_);
}

}  // namespace ccsflow
