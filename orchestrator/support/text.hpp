#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ccsflow {

using Strings = std::vector<std::string>;

int edit_distance(const std::string& a, const std::string& b);
/// "; did you mean 'x'?" for the nearest of `valid`, or nothing when there is none.
std::string suggestion(std::string_view name, const Strings& valid);

template <typename Map>
Strings keys_of(const Map& map) {
  Strings keys;
  for (const auto& entry : map) keys.push_back(entry.first);
  return keys;
}

template <typename Range>
Strings names_of(const Range& range) {
  Strings names;
  for (const auto& item : range) names.push_back(item.name);
  return names;
}

template <typename Item>
const Item* find_named(const std::vector<Item>& items, std::string_view name) {
  for (const Item& item : items) {
    if (item.name == name) return &item;
  }
  return nullptr;
}

bool contains(const Strings& list, std::string_view item);
Strings split(std::string_view text, char delimiter);
/// Splits at white space that is not in single or double quotes, and drops the quotes. No other
/// character is special.
Strings split_words(std::string_view text);
bool is_identifier(std::string_view text);

/// True if no shell gives any character of `text` a meaning, inside or outside quotes.
bool is_plain_word(std::string_view text);
std::string shell_quote(std::string_view text);
std::string shell_join(const Strings& words);

/// The value of an environment variable; empty when it is unset.
std::string environment(const char* name);

}  // namespace ccsflow
