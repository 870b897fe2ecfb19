#include "lib/tables/heading_table.hpp"

#include <boost/algorithm/string/split.hpp>
#include <cmath>

namespace ccsflow::bio {

HeadingTable::HeadingTable(fs::path path) : path_(std::move(path)) {
  for (LineReader lines(path_); const auto line = lines.next();) {
    Row& row = heading_.empty() ? heading_ : rows_.emplace_back();
    boost::split(row, *line, [](char c) { return c == '\t'; });
    if (row.size() != heading_.size()) {
      lines.reject_line("it has {} columns, and the heading {}", row.size(), heading_.size());
    }
  }
  if (heading_.empty()) reject(path_, "it is empty");
  if (heading_[0].starts_with('#')) heading_[0].erase(0, 1);  // as in BED
}

const std::string& HeadingTable::text(const Row& row, std::string_view column) const {
  const auto found = std::ranges::find(heading_, column);
  if (found == heading_.end()) reject(path_, "it has no column '{}'", column);
  return row[static_cast<std::size_t>(found - heading_.begin())];
}

double HeadingTable::number(const Row& row, std::string_view column) const {
  const std::string& cell = text(row, column);
  const auto value = cell == "NA" || cell == "." ? NAN : parse_number<double>(cell);
  if (!value) reject(path_, "'{}' in its column '{}' is not a number", cell, column);
  return *value;
}

std::int64_t HeadingTable::integer(const Row& row, std::string_view column) const {
  const double value = number(row, column);
  if (!(std::abs(value) < 1e18)) reject(path_, "its column '{}' lacks a number", column);
  return std::llround(value);
}

}  // namespace ccsflow::bio
