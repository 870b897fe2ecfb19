#pragma once

#include "ccsflow/plugin.hpp"
#include "lib/pores/pore_table.hpp"
#include "nanopore_lab/network.hpp"

namespace ccsflow::nanopore {

/// A trained signal network.
struct SignalModel {
  SignalDesign design;
  std::vector<Rank> seen;  ///< the k-mers of the modified sites that it was trained on
  std::vector<float> weights;
};

/// The parameters that give a design, with DeepSignal's sizes as defaults.
std::vector<Parameter> design_parameters();
SignalDesign design_from(const Context& context);

void write_signal_model(const fs::path& file, const SignalModel& model, const PoreTable& table);
/// Refuses a model of a later format, or for another chemistry or motif than the table's.
SignalModel read_signal_model(const fs::path& file, const PoreTable& table);

}  // namespace ccsflow::nanopore
