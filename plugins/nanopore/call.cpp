#include "lib/pores/calls.hpp"
#include "nanopore/stages.hpp"

namespace ccsflow::nanopore {
namespace {

void call_with_hmm(const Context& context) {
  ReadWalk walk(context);
  if (context.text("hard_clips") == "nanopolish") walk.overlook_hard_clips();
  const PoreTable& table = walk.table();
  write_calls(context, walk, "nanopore.call",
              fmt::format("profile HMM; kit: {}; motif: {}", table.kit, table.motif.marked),
              [&](const SignalRead& read) { return hmm_calls(read, table); });
}

}  // namespace

Stage call_stage() {
  return calling_stage(
      {.name = "call",
       .help = "Call methylation in each read from its raw signal, with a profile HMM",
       .parameters = {text("hard_clips", "counted",
                           "nanopolish scores a hard-clipped record on the wrong part of its "
                           "signal; choose that only to compare with it",
                           "counted|nanopolish")},
       .run = call_with_hmm,
       .methods = "5mC was called from nanopore signal with a profile hidden Markov model."});
}

Stage index_stage() {
  return {.name = "index",
          .help = "Find each read's signal once, for stages that work in batches",
          .inputs = {kSignalInput,
                     optional_file("reads",
                                   "Its aligned BAM, to serve that file's hard-clipped records")},
          .outputs = {{"index", "signal.index", "Good only for these very files"}},
          .run = save_run_index};
}

}  // namespace ccsflow::nanopore
