#pragma once

// Three guards against calling signal with another chemistry's table.

#include "lib/pores/hmm/signal_fit.hpp"
#include "lib/pores/signal/signal_set.hpp"

namespace ccsflow::nanopore {

/// The stage's input "base_table". Refuses one that does not belong with `table`.
PoreTable read_base_table(const Context& context, const PoreTable& table);

/// The stage's input "signal". Refuses a file whose header names a chemistry that is not the
/// table's.
SignalSet matching_signal(const Context& context, const PoreTable& table);

/// Refuses signal that the table cannot explain, whatever its header says.
class FitTally {
 public:
  FitTally(fs::path signal, const PoreTable& table) : signal_(std::move(signal)), kit_(table.kit) {}

  void add(SignalFit::Outcome outcome);
  /// A few bad reads prove nothing about the file that they are a batch of.
  void finish(bool whole_file) const;

 private:
  void judge() const;

  fs::path signal_;
  std::string kit_;
  std::uint64_t tried_ = 0;
  std::uint64_t fitted_ = 0;
};

}  // namespace ccsflow::nanopore
