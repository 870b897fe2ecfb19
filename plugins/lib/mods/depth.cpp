#include "lib/mods/depth.hpp"

#include "lib/genome/reference.hpp"

namespace ccsflow::bio {

double Depth::covered_bases() const {
  double bases = 0;
  for (const auto& [depth, count] : windows) bases += static_cast<double>(count) * kDepthWindow;
  return bases;
}

double Depth::aligned_bases() const {
  double bases = 0;
  for (const auto& [depth, count] : windows) {
    bases += static_cast<double>(depth) * static_cast<double>(count) * kDepthWindow;
  }
  return bases;
}

double Depth::typical() const {
  const double all = covered_bases() / kDepthWindow;
  double below = 0;
  double sum = 0;
  for (const auto& [depth, count] : windows) {
    const double from = std::clamp(below, all / 4, 3 * all / 4);
    below += static_cast<double>(count);
    sum += static_cast<double>(depth) * (std::clamp(below, all / 4, 3 * all / 4) - from);
  }
  return sum / (all / 2);
}

Depth autosomal_depth(const CallStore& store) {
  Depth depth;
  for (const StoredContig& contig : store.contigs()) {
    if (!is_sex_or_mitochondrial(contig.name)) depth.add(contig);
  }
  return depth;
}

}  // namespace ccsflow::bio
