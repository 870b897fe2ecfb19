#pragma once

#include "ccsflow/plugin.hpp"

namespace ccsflow::nanopore {

Stage call_stage();
Stage index_stage();

inline constexpr Input kSignalInput = files("signal", "SLOW5 or BLOW5, or a folder of them");
inline constexpr Input kBasecallsInput = file("reads", "Its basecalls, as aligned BAM");
inline constexpr Input kTableInput =
    optional_file("table", "The pore table with modified k-mers", "pore_r9_4_cpg");
inline constexpr Input kBaseTableInput = optional_file(
    "base_table", "The same chemistry's table of unmodified k-mers", "pore_r9_4_nucleotide");

}  // namespace ccsflow::nanopore
