#pragma once

#include <functional>

#include "lib/pores/walk.hpp"

namespace ccsflow::nanopore {

/// One verdict on a run of SignalRead::sites, in natural logarithms. A scorer that has only the
/// odds can give the logarithms of the two probabilities.
struct Call {
  std::size_t first_site;
  std::size_t site_count;
  double modified;
  double unmodified;
};

/// The HMM's call for each of read.groups.
std::vector<Call> hmm_calls(const SignalRead& read, const PoreTable& table);

/// Runs on many threads. Its calls must ascend and not overlap.
using ReadScorer = std::function<std::vector<Call>(const SignalRead&)>;

/// A walking stage with the outputs of write_calls: tsv, bam and skipped.
Stage calling_stage(Stage stage);

/// Scores every read, and writes nanopolish's TSV and a modBAM. `stage` and `method` go in the
/// BAM's header.
void write_calls(const Context& context, ReadWalk& walk, const char* stage,
                 const std::string& method, const ReadScorer& score);

}  // namespace ccsflow::nanopore
