#pragma once

#include "ccsflow/table.hpp"
#include "lib/base/text_file.hpp"
#include "lib/genome/intervals.hpp"

namespace ccsflow::bio {

/// Reads a place as genome browsers and samtools write it, counted from 1 and with its last base:
/// "chr15:24,900,000-25,000,000". Nothing if the text is not of that form.
inline std::optional<Interval> parse_locus(std::string_view text) {
  text = trim(text);
  const std::size_t colon = text.rfind(':');
  if (colon == 0 || colon == text.npos) return std::nullopt;
  std::string range(text.substr(colon + 1));
  std::erase_if(range, [](char c) { return c == ',' || c == ' '; });
  const std::size_t dash = range.find('-');
  const auto first = parse_number<std::int64_t>(std::string_view(range).substr(0, dash));
  const auto last = dash == range.npos
                        ? first
                        : parse_number<std::int64_t>(std::string_view(range).substr(dash + 1));
  if (!first || !last || *first < 1 || *last < *first) return std::nullopt;
  return Interval{std::string(text.substr(0, colon)), *first - 1, *last};
}

}  // namespace ccsflow::bio
