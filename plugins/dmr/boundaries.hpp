#pragma once

#include "dmr/window_scan.hpp"

namespace ccsflow::dmr {

/// Moves a window's ends, within `room`, to where the real haplotypes stop differing.
Window refine_boundaries(const MoleculeMatrix& matrix, const Window& window, const Window& room);

/// An SNV changes the signal of the bases around it, and so can bias the calls of a CpG or two on
/// one haplotype. True if half of the region's difference goes with its two strongest CpGs.
bool rests_on_few_cpgs(const MoleculeMatrix& matrix, const Window& region);

}  // namespace ccsflow::dmr
