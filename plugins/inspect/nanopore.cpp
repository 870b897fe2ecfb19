#include "inspect/stages.hpp"
#include "lib/genome/reference.hpp"
#include "lib/hts/spot_checks.hpp"
#include "lib/mods/cpg_calls.hpp"
#include "lib/pores/chemistry.hpp"
#include "lib/pores/inputs.hpp"
#include "lib/stage/interfaces.hpp"

namespace ccsflow::nanopore {
namespace {

using namespace bio;

void expect_calls(const fs::path& reads) {
  constexpr int kPlaces = 16;
  constexpr int kReadsAtEach = 200;
  bool called = false;
  int count = 0;
  ModificationCalls calls;
  spot_check(reads, kPlaces, [&](const bam1_t& read, int place) {
    called = called || (read_cpg_calls(read, calls) == CallState::kPresent && !calls.empty());
    return !called && ++count < kReadsAtEach * (place + 1);
  });
  if (!called) reject(reads, "it has no 5mC calls in MM and ML, and no signal to call them from");
}

void inspect_run(const Context& context) {
  prepare_for_cram(context);
  if (context.inputs("signal").empty()) return expect_calls(context.input("reads"));
  const PoreTable table = read_modified_table(context.input("table"));
  if (table.motif.marked != "MG") {
    reject(context.input("table"), "its motif is {}, and frequencies are counted only at CpGs",
           table.motif.plain);
  }
  read_base_table(context, table);
  matching_signal(context, table);
}

}  // namespace

Stage inspect_stage() {
  return {
      .name = "nanopore.inspect",
      .help = "Check that reads have 5mC calls, or signal whose header suits the pore tables",
      .inputs = {file("reads", "BAM or CRAM"),
                 kCramReferenceInput,
                 {"signal", kSignalInput.help, CCSFLOW_OPTIONAL | CCSFLOW_LIST, nullptr, nullptr},
                 optional_file("table", "The CpG table; needed with signal"),
                 optional_file("base_table", "Its unmodified table; needed with signal")},
      .run = inspect_run};
}

}  // namespace ccsflow::nanopore
