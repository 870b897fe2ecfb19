#pragma once

#include "lib/learning/examples.hpp"
#include "lib/learning/weights.hpp"
#include "lib/pores/pore_table.hpp"

namespace ccsflow::nanopore {

/// Indices of examples, as many modified as unmodified.
struct ExampleChoice {
  std::vector<std::size_t> training;
  std::vector<std::size_t> validation;
  std::vector<Rank> seen;  ///< the k-mers of the modified ones in `training`
};

/// By the stage's kmers, negatives, max_examples, validation and seed.
ExampleChoice choose_examples(const Context& context, const Examples& examples,
                              const PoreTable& table);

}  // namespace ccsflow::nanopore
