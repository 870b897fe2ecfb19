#pragma once

#include "ccsflow/plugin.hpp"
#include "lib/pores/pore_table.hpp"

namespace ccsflow::nanopore {

inline constexpr Input kSignalInput = files("signal", "SLOW5 or BLOW5, or a folder of them");
inline constexpr Input kBasecallsInput = file("reads", "Its basecalls, as aligned BAM");
inline constexpr Input kTableInput =
    optional_file("table", "The pore table with modified k-mers", "pore_r9_4_cpg");
inline constexpr Input kBaseTableInput = optional_file(
    "base_table", "The same chemistry's table of unmodified k-mers", "pore_r9_4_nucleotide");

/// For a stage with the parameter "methylation".
inline void expect_usable_labels(const Context& context, const PoreTable& table) {
  if (context.text("methylation") == "tags" && table.motif.marked != "MG") {
    bio::reject(context.input("table"), "its motif is {}, and tags give the states only of CpGs",
                table.motif.plain);
  }
}

}  // namespace ccsflow::nanopore
