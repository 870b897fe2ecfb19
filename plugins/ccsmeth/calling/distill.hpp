#pragma once

#include "ccsflow/context.hpp"
#include "ccsmeth/calling/student.hpp"

namespace ccsflow::ccsmeth {

struct DistillSettings {
  std::size_t cpgs = 300'000;  ///< the most to label
  std::size_t epochs = 15;
};

/// Whether training a student and calling with it is clearly cheaper than calling without.
bool distilling_pays(const Model& model, double cpgs_in_file, const DistillSettings& settings);

/// Trains a student on CpGs from the stage's reads, and measures it on other reads of that file.
Student distill(const Context& context, const Model& model, const DistillSettings& settings);

}  // namespace ccsflow::ccsmeth
