#include "support/text.hpp"

#include <edlib.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cstdlib>
#include <limits>

#include "ccsflow/table.hpp"
#include "support/error.hpp"

namespace ccsflow {
namespace {

bool only_alphanumeric_or(std::string_view text, std::string_view extra) {
  return !text.empty() && std::ranges::all_of(text, [extra](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || extra.find(c) != extra.npos;
  });
}

}  // namespace

int edit_distance(const std::string& a, const std::string& b) {
  const EdlibAlignResult result = edlibAlign(a.data(), static_cast<int>(a.size()), b.data(),
                                             static_cast<int>(b.size()), edlibDefaultAlignConfig());
  edlibFreeAlignResult(result);
  return result.editDistance;
}

std::string suggestion(std::string_view name, const Strings& valid) {
  const std::string* nearest = nullptr;
  int best = std::numeric_limits<int>::max();
  for (const std::string& candidate : valid) {
    const int distance = edit_distance(folded(name), folded(candidate));
    if (distance < best) {
      best = distance;
      nearest = &candidate;
    }
  }
  return nearest ? "; did you mean '" + *nearest + "'?" : "";
}

bool contains(const Strings& list, std::string_view item) {
  return std::find(list.begin(), list.end(), item) != list.end();
}

Strings split(std::string_view text, char delimiter) {
  Strings parts;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(delimiter), text.size());
    if (end > 0) parts.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

Strings split_words(std::string_view text) {
  Strings words;
  bool in_word = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool was_in_word = in_word;
    in_word = std::isspace(static_cast<unsigned char>(text[i])) == 0;
    if (!in_word) continue;
    if (!was_in_word) words.emplace_back();
    if (text[i] != '"' && text[i] != '\'') {
      words.back() += text[i];
      continue;
    }
    const std::size_t close = text.find(text[i], i + 1);
    if (close == text.npos) refuse("a quote is not closed in: {}", text);
    words.back() += text.substr(i + 1, close - i - 1);
    i = close;
  }
  return words;
}

bool is_identifier(std::string_view text) {
  return only_alphanumeric_or(text, "_") && std::isdigit(static_cast<unsigned char>(text[0])) == 0;
}

bool is_plain_word(std::string_view text) { return only_alphanumeric_or(text, "_-./:+@%"); }

std::string shell_quote(std::string_view text) {
  if (is_plain_word(text)) return std::string(text);
  return "'" + boost::replace_all_copy(std::string(text), "'", "'\\''") + "'";
}

std::string shell_join(const Strings& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + shell_quote(word);
  return line;
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

}  // namespace ccsflow
