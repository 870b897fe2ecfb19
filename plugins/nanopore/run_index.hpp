#pragma once

#include "common/bam.hpp"
#include "nanopore/signal/signal_set.hpp"

namespace ccsflow::nanopore {

/// Finds a read's signal and its whole basecalls. Stages make this for themselves, or load it so
/// that the batches of a large run need not each scan the files.
class RunIndex {
 public:
  /// From `signals` and the stage's input "reads", or the file `saved` if there is one.
  RunIndex(const Context& context, SignalSet signals, const std::optional<fs::path>& saved);
  /// Threads may share this one.
  std::optional<Signal> signal(std::string_view read_id) const {
    return signals_.find(signal_places_, read_id);
  }
  /// The bases as sequenced, from the primary record of a read that has several.
  std::optional<std::string> whole_bases(std::string_view read_id);

  void save(const fs::path& path);

 private:
  const ReadIndex& primary_places();

  SignalSet signals_;
  ReadIndex signal_places_;
  bio::BamReader reads_;
  std::optional<ReadIndex> primary_places_;
};

}  // namespace ccsflow::nanopore
