#pragma once

// Compares the haplotypes in windows of 5 to 64 CpGs, with the molecule as the unit.
//
// A read's score r is the sum, over its m calls in the window, of the likelihood of 5mC less that
// CpG's mean. The scores sum to zero, so a CpG that only one haplotype has adds nothing. With n1
// and n2 reads on the haplotypes, n in all, and T the sum of haplotype 1's scores, the haplotypes
// explain this share of the variation between reads:
//
//     R2 = T^2 n / (n1 n2) / (sum r^2 + sum (a m + b m^2))
//
// and the window's statistic is G = -n ln(1 - R2). Without the last sum that is the
// likelihood-ratio form of a t-test. The sum is a prior variance, as in the moderated t of Smyth
// (2004): a for the noise of single calls, and b for differences too small to matter. It keeps the
// many windows whose reads all agree from reaching a large G by chance, which is where most of the
// power comes from.
//
// G is judged only against the G of shuffled labels, so its distribution need not be known.

#include "dmr/molecule_matrix.hpp"

namespace ccsflow::dmr {

/// A range of a matrix's sites.
struct Window {
  std::size_t first;
  std::size_t end;
  float statistic = 0;
};

/// Windows below this are too common by chance to be worth listing.
inline constexpr float kMinStatistic = 5;
/// No window reaches across more bases than this between two sites.
inline constexpr std::uint32_t kMaxGap = 2500;

/// For each labelling, its windows from kMinStatistic up, strongest first.
std::array<std::vector<Window>, kLabellings> scan_windows(const MoleculeMatrix& matrix);

}  // namespace ccsflow::dmr
