#pragma once

// Choosing a budget of k-mers so that the most sites have all of theirs chosen.

#include <cstdint>
#include <vector>

namespace ccsflow::nanopore {

struct SelectionProblem {
  /// The sites that share their surrounding bases.
  struct SiteKind {
    std::vector<std::uint32_t> kmers;  ///< distinct, and below `kmers`
    std::int64_t count;
  };

  std::size_t kmers = 0;
  std::size_t budget = 0;
  std::vector<SiteKind> kinds{};
};

/// For each k-mer, whether it is chosen.
using Selection = std::vector<bool>;

std::int64_t sites_kept(const SelectionProblem& problem, const Selection& chosen);
Selection random_selection(const SelectionProblem& problem, std::uint64_t seed);
/// Drops the least useful k-mer until the budget is met, and then makes `swaps` tabu moves.
Selection searched_selection(const SelectionProblem& problem, std::int64_t swaps,
                             std::uint64_t seed);

struct SolverLimits {
  double seconds;
  int nodes;
};

struct Solution {
  Selection chosen;
  double bound;  ///< no selection keeps more sites
  bool timed_out;
};

/// Branch and bound from `start`, on CBC, which lives in nanopore_lab.d/cbc.so.
Solution solve_selection(const SelectionProblem& problem, const Selection& start,
                         const SolverLimits& limits);

}  // namespace ccsflow::nanopore

extern "C" __attribute__((visibility("default"))) void ccsflow_solve_selection(
    const ccsflow::nanopore::SelectionProblem& problem,
    const ccsflow::nanopore::SolverLimits& limits, ccsflow::nanopore::Solution& solution);
