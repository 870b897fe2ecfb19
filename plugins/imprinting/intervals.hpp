#pragma once

#include <vector>

#include "common/error.hpp"

namespace ccsflow::imprinting {

struct Interval {
  std::string contig;
  std::int64_t start;  ///< 0-based, with the end exclusive
  std::int64_t end;
  std::string name;
  std::string origin;  ///< the parent whose copy is methylated, if the list says
};

/// Reads BED, with or without a heading, or a published table. The tables are told by their column
/// for the methylated parent, and their starts are 1-based.
std::vector<Interval> read_intervals(const bio::fs::path& file);

}  // namespace ccsflow::imprinting
