#pragma once

// Quick looks at a stage's input "reference", in any form that a genome may have.

#include <functional>

#include "lib/genome/intervals.hpp"

namespace ccsflow::bio {

/// Calls `visit(name, length)` for each contig until it returns false.
void scan_genome(const Context& context,
                 const std::function<bool(const std::string&, std::int64_t)>& visit);

/// Refuses the intervals of `file` unless some lie on a contig of the genome.
void expect_on_genome(const std::vector<Interval>& intervals, const fs::path& file,
                      const Context& context);

}  // namespace ccsflow::bio
