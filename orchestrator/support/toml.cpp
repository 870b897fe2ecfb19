#include "support/toml.hpp"

#include <algorithm>
#include <sstream>
#include <toml.hpp>

namespace ccsflow {
namespace {

constexpr std::uintmax_t kLargestFile = 1U << 20U;
constexpr int kDeepestNesting = 200;

/// The parser recurses, so a file of nothing but brackets would overflow the stack.
void check_nesting(const std::string& text, const fs::path& path) {
  int depth = 0;
  for (const char c : text) {
    if (c == '[' || c == '{') ++depth;
    if (c == ']' || c == '}') depth = std::max(0, depth - 1);
    if (depth > kDeepestNesting) {
      refuse("{}: brackets nest more than {} deep", path.string(), kDeepestNesting);
    }
  }
}

Toml convert(const toml::value& value, const std::string& name, const std::string& file) {
  const toml::source_location where = value.location();
  Toml node{.name = name, .place = {file, where.line(), where.column()}};
  if (value.is_table()) {
    for (const auto& [key, child] : value.as_table()) {
      node.children.push_back(convert(child, key, file));
    }
    std::ranges::sort(node.children, {}, [](const Toml& child) {
      return std::tie(child.place.line, child.place.column, child.name);
    });
  } else if (value.is_array()) {
    node.kind = Toml::Kind::kArray;
    for (const toml::value& item : value.as_array()) {
      node.children.push_back(convert(item, name, file));
    }
  } else {
    node.kind = Toml::Kind::kScalar;
    node.scalar = value.is_string()     ? value.as_string().str
                  : value.is_floating() ? fmt::to_string(value.as_floating())
                                        : toml::format(value);
  }
  return node;
}

void expect_table(const Toml& node) {
  if (!node.is_table()) node.place.refuse("'{}' must be a table", node.name);
}

}  // namespace

const Toml& Toml::at(std::string_view key) const {
  expect_table(*this);
  const Toml* child = find(key);
  if (!child) place.refuse("'{}' needs '{}'", name, key);
  return *child;
}

const std::string& Toml::text() const {
  if (kind != Kind::kScalar) place.refuse("'{}' must be a single value", name);
  return scalar;
}

std::string Toml::text_or(std::string_view key, const std::string& fallback) const {
  const Toml* child = find(key);
  return child ? child->text() : fallback;
}

std::vector<const Toml*> Toml::items() const {
  if (kind != Kind::kArray) return {this};
  std::vector<const Toml*> list;
  list.reserve(children.size());
  for (const Toml& child : children) list.push_back(&child);
  return list;
}

Strings Toml::texts(std::string_view key) const {
  Strings list;
  if (const Toml* child = find(key)) {
    for (const Toml* item : child->items()) list.push_back(item->text());
  }
  return list;
}

const std::vector<Toml>& Toml::entries(std::string_view key) const {
  static const std::vector<Toml> none;
  const Toml* child = find(key);
  if (!child) return none;
  expect_table(*child);
  return child->children;
}

void Toml::allow_only(const Strings& keys) const {
  expect_table(*this);
  for (const Toml& child : children) {
    if (!contains(keys, child.name)) {
      child.place.refuse("unknown key '{}'{}", child.name, suggestion(child.name, keys));
    }
  }
}

Toml read_toml(const fs::path& path) {
  const std::string text = read_user_file(path, kLargestFile);
  check_nesting(text, path);
  std::istringstream stream(text + "\n");
  try {
    return convert(toml::parse(stream, path.string()), path.filename(), path);
  } catch (const toml::exception& error) {
    refuse("{}:{}: not valid TOML\n{}", path.string(), error.location().line(), error.what());
  }
}

}  // namespace ccsflow
