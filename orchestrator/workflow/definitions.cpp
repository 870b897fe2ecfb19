#include "workflow/definitions.hpp"

#include <algorithm>

#include "workflow/toml_values.hpp"

namespace ccsflow {
namespace {

/// A few names that each use the next twice would otherwise fill the memory.
constexpr std::size_t kMaxReplacements = 100'000;
constexpr std::size_t kMaxEntries = 100;
constexpr std::size_t kMaxDepth = 32;

/// What an optional input stands for when the part is not given it.
const Toml kAbsentInput{.kind = Toml::Kind::kArray};

Template literal_text(const std::string& text, const Place& place) { return {{{text}}, place}; }

/// The entries as one operand of a condition: the value of the first that applies and has one.
Condition as_operand(const std::vector<Binding>& entries, const Condition& use) {
  Condition choice{.op = Condition::Operator::kChoice, .place = use.place};
  for (const Binding& entry : entries) {
    const std::vector<Reference> options = entry.value.references();
    if (!entry.where.is_always() || (!options.empty() && !entry.value.is_one_placeholder())) {
      use.place.refuse("a condition cannot read {}, which is more than one name or plain text",
                       use.literal);
    }
    for (const Reference& option : options) {
      choice.operands.push_back(entry.when);
      choice.operands.push_back(
          {.op = Condition::Operator::kName, .name = option, .place = entry.value.place});
    }
    if (options.empty()) {
      choice.operands.push_back(entry.when);
      choice.operands.push_back({.literal = entry.value.source(), .place = entry.value.place});
    }
  }
  const bool plain = choice.operands.size() == 2 && choice.operands[0].is_always();
  return plain ? choice.operands[1] : choice;
}

/// Each of `starts` continued by the first of `ends` whose condition holds.
std::vector<Binding> continued(const std::vector<Binding>& starts,
                               const std::vector<Binding>& ends) {
  std::vector<Binding> results;
  for (const Binding& start : starts) {
    Condition none_before;
    for (const Binding& end : ends) {
      Binding& result = results.emplace_back(start);
      result.when = both(start.when, both(none_before, end.when));
      result.where = both(start.where, end.where);
      result.value.parts.insert(result.value.parts.end(), end.value.parts.begin(),
                                end.value.parts.end());
      none_before = both(none_before, negated(end.when));
    }
  }
  return results;
}

}  // namespace

Definitions::Definitions(const Toml& document) : document_(document) {
  for (const char* section : {"let", "scopes", "parts"}) {
    for (const Toml& entry : document.entries(section)) expect_identifier(entry);
  }
  Problems problems;
  for (const Toml& part : document.entries("parts")) {
    part.at("from");
    const std::vector<Toml>& declared = part.at("part").entries("inputs");
    for (const Toml& given : part.entries("in")) {
      problems.attempt([&] {
        if (find_named(declared, given.name)) return;
        given.place.refuse("the part '{}' has no input '{}'{}", part.name, given.name,
                           suggestion(given.name, names_of(declared)));
      });
    }
    for (const Toml& input : declared) {
      problems.attempt([&] {
        if (input.is_table()) input.allow_only({"help", "optional"});
        if (find_named(part.entries("in"), input.name)) return;
        if (typed_or(input, "optional", of_type("boolean"), "false") == "true") return;
        part.place.refuse("the part '{}' must be given its '{}' under 'in'", part.name, input.name);
      });
    }
  }
  problems.raise();
}

const Toml* Definitions::part_at(const Place& place) const {
  for (const Toml& part : document_.entries("parts")) {
    if (part.at("part").place.file == place.file) return &part;
  }
  return nullptr;
}

const Toml* Definitions::find_output(const std::string& part, const std::string& output) const {
  const Toml* found = find_named(document_.entries("parts"), part);
  return found ? find_named(found->at("part").entries("outputs"), output) : nullptr;
}

/// {inputs.NAME}, or {inputs.NAME.OUTPUT} where the input is a whole part.
const Toml* Definitions::find_input(const Toml& part, const Strings& words,
                                    const Place& place) const {
  const std::vector<Toml>& declared = part.at("part").entries("inputs");
  if (!find_named(declared, words[1])) {
    place.refuse("the part '{}' declares no input '{}'{}", part.name, words[1],
                 suggestion(words[1], names_of(declared)));
  }
  const Toml* given = find_named(part.entries("in"), words[1]);
  if (!given) return &kAbsentInput;
  if (words.size() == 2) return given;
  const Template text = template_of(*given);
  const Reference* whole = text.is_one_placeholder() ? text.parts[0].options.data() : nullptr;
  const Toml* output =
      whole && whole->owner == "parts" ? find_output(whole->name, words[2]) : nullptr;
  if (!output || words.size() > 3) {
    place.refuse("{} needs a part with the output '{}', and '{}' is given as {}",
                 fmt::join(words, "."), words[2], words[1], given->text());
  }
  return output;
}

// The three roots are not reserved, since a table may be named `parts` or `inputs`.
const Toml* Definitions::find(const Reference& reference, const Place& place) const {
  const Strings words = split(reference.text, '.');
  if (words[0] == "let") return find_named(document_.entries("let"), reference.name);
  if (words[0] == "parts" && words.size() == 3) return find_output(words[1], words[2]);
  const Toml* part = words[0] == "inputs" ? part_at(place) : nullptr;
  return part ? find_input(*part, words, place) : nullptr;
}

bool Definitions::defines(const Reference& reference, const Place& place) const {
  expect_visible(reference, place);
  return find(reference, place) != nullptr;
}

void Definitions::expect_visible(const Reference& reference, const Place& place) const {
  const Toml* part = part_at(place);
  if (!part) return;
  const Strings words = split(reference.text, '.');
  const bool is_work = words[0] == "steps" || words[0] == "checks";
  const Toml* named =
      is_work || words[0] == "let" ? find_named(document_.entries(words[0]), words[1]) : nullptr;
  const Toml* home = named ? part_at(named->place) : nullptr;
  const bool foreign = named && home != part && (is_work || home);
  if (foreign || (words[0] == "parts" && find(reference, place))) {
    place.refuse("{} is outside the part '{}', which must take it as an input", reference.text,
                 part->name);
  }
}

std::vector<Binding> Definitions::follow(const Toml& definition, Trail trail) const {
  if (std::ranges::count(trail, &definition) > 0) {
    definition.place.refuse("'{}' is defined by way of itself", definition.name);
  }
  if (++replacements_ > kMaxReplacements || trail.size() > kMaxDepth) {
    definition.place.refuse("named values grow to over {} pieces, or nest over {} deep",
                            kMaxReplacements, kMaxDepth);
  }
  trail.push_back(&definition);
  if (!definition.is_table() || definition.find("value")) return entries(definition, trail);
  definition.allow_only({"when"});
  const Place& place = definition.at("when").place;
  return {{"", literal_text("true", place), condition(definition, "when", trail)},
          {"", literal_text("false", place)}};
}

std::vector<Binding> Definitions::replace(const Template::Part& part, const Place& place,
                                          const Trail& trail) const {
  Template::Part result{part.text};
  for (const Reference& option : part.options) {
    if (!defines(option, place)) {
      result.options.push_back(option);
      continue;
    }
    std::vector<Binding> defined = follow(*find(option, place), trail);
    if (part.options.size() == 1) return defined;
    for (const Binding& entry : defined) {
      if (defined.size() > 1 || !entry.value.is_one_placeholder() || !entry.when.is_always() ||
          !entry.where.is_always()) {
        place.refuse("{} can stand beside ?? only if it is names with no list, text or condition",
                     option.text);
      }
      std::ranges::copy(entry.value.references(), std::back_inserter(result.options));
    }
  }
  if (result.options.empty() && !part.options.empty()) return {};
  return {{"", {{result}, place}}};
}

std::vector<Binding> Definitions::replace(const Template& text, const Trail& trail) const {
  if (text.is_one_placeholder()) return replace(text.parts[0], text.place, trail);
  std::vector<Binding> results{{"", {{}, text.place}}};
  for (const Template::Part& part : text.parts) {
    results = continued(results, replace(part, text.place, trail));
    if (results.size() > kMaxEntries) {
      text.place.refuse("this text has over {} alternatives", kMaxEntries);
    }
  }
  return results;
}

void Definitions::replace(Condition& condition, const Trail& trail) const {
  for (Condition& operand : condition.operands) replace(operand, trail);
  if (!condition.name || !defines(*condition.name, condition.place)) return;
  condition = as_operand(follow(*find(*condition.name, condition.place), trail), condition);
  condition.walk([&](const Condition&) { ++replacements_; });
}

Condition Definitions::condition(const Toml& table, const char* key, const Trail& trail) const {
  const Toml* text = table.find(key);
  if (!text) return {};
  Condition result = parse_condition(text->text(), text->place);
  replace(result, trail);
  return result;
}

std::vector<Binding> Definitions::entries(const Toml& value, const Trail& trail) const {
  std::vector<Binding> results;
  for (const Toml* item : value.items()) {
    if (item->is_table()) item->allow_only({"value", "when", "where"});
    const Condition when = condition(*item, "when", trail);
    const Condition where = condition(*item, "where", trail);
    for (Binding& entry :
         replace(template_of(item->is_table() ? item->at("value") : *item), trail)) {
      results.push_back(
          {value.name, std::move(entry.value), both(when, entry.when), both(where, entry.where)});
    }
    if (!trail.empty() && results.size() > kMaxEntries) {
      value.place.refuse("'{}' has over {} entries", value.name, kMaxEntries);
    }
  }
  return results;
}

std::vector<Binding> Definitions::bindings(const Toml& value) const { return entries(value, {}); }

std::vector<Binding> Definitions::bindings(const std::string& name, const Template& text) const {
  std::vector<Binding> results = replace(text, {});
  for (Binding& result : results) result.name = name;
  return results;
}

Condition Definitions::condition(const Toml& table, const char* key) const {
  return condition(table, key, {});
}

Strings Definitions::scopes(const Toml& step) const {
  Strings results;
  for (const std::string& name : step.texts("each")) {
    const Toml* scope = find_named(document_.entries("scopes"), name);
    // A file's own table comes before an included scope of the same name.
    const Toml* table = find_named(document_.entries("tables"), name);
    if (!scope || (table && table->place.file == step.at("each").place.file)) {
      results.push_back(name);
      continue;
    }
    for (const Toml* item : scope->items()) results.push_back(item->text());
  }
  return results;
}

Strings Definitions::names() const {
  Strings results;
  for (const Toml& value : document_.entries("let")) results.push_back("let." + value.name);
  for (const Toml& part : document_.entries("parts")) {
    for (const Toml& output : part.at("part").entries("outputs")) {
      results.push_back(fmt::format("parts.{}.{}", part.name, output.name));
    }
  }
  return results;
}

}  // namespace ccsflow
