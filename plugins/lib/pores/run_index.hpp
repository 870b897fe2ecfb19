#pragma once

#include "lib/hts/bam.hpp"
#include "lib/pores/signal/signal_set.hpp"

namespace ccsflow::nanopore {

/// Finds a read's signal and its whole basecalls. A stage makes this for itself, or loads it so
/// that the batches of a large run need not each scan the files.
class RunIndex {
 public:
  /// From `signals` and the stage's inputs "reads" and, if it is given, "index".
  RunIndex(const Context& context, SignalSet signals);

  /// Threads may share this one.
  std::optional<Signal> signal(std::string_view read_id) const {
    return signals_.find(signal_places_, read_id);
  }
  /// The bases as sequenced, from the primary record of a read that has several.
  std::optional<std::string> whole_bases(std::string_view read_id);

 private:
  SignalSet signals_;
  ReadIndex signal_places_;
  bio::BamReader reads_;
  std::optional<ReadIndex> primary_places_;  ///< most runs never need it
};

void save_run_index(const Context& context);

}  // namespace ccsflow::nanopore
