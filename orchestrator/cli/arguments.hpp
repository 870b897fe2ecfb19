#pragma once

#include <map>
#include <optional>

#include "support/field.hpp"

namespace ccsflow {

struct Option {
  std::string spelling;  ///< with its dashes
  std::string value{};   ///< what to call its value in help; empty for a switch
  std::string help{};
  std::optional<std::string> bare{};  ///< its value when it is given without one

  std::string name() const { return spelling.substr(spelling.find_first_not_of('-')); }
};

using Options = std::vector<Option>;

Option option_for(const Field& field);

struct Arguments {
  std::map<std::string, Strings> values;  ///< by option name
  Strings words;                          ///< those that belong to no option

  bool has(const std::string& name) const { return values.contains(name); }
  /// Refuses an option that was given twice with different values.
  std::optional<std::string> one(const std::string& name) const;
  /// Every value, with comma-separated ones taken apart.
  Strings list(const std::string& name) const;
  /// Refuses more than `count` loose words.
  void expect_words(std::size_t count) const;
};

enum class UnknownOptions { kRefuse, kSkip };

/// Every command also takes --help and -h.
Arguments parse_arguments(const Strings& words, const Options& options,
                          UnknownOptions unknown = UnknownOptions::kRefuse);

std::string describe_options(const std::string& title, const Options& options);
/// Pads columns to line up. The last is left as it is.
std::string aligned(const std::vector<Strings>& rows, const std::string& indent = "");

}  // namespace ccsflow
