#include "lib/mods/phase_stretches.hpp"

#include "lib/genome/intervals.hpp"

namespace ccsflow::bio {

std::vector<PhaseStretch> read_phase_stretches(const fs::path& bed) {
  std::vector<PhaseStretch> stretches;
  for (const Interval& interval : read_intervals(bed)) {
    const auto set = parse_number<std::int64_t>(interval.name);
    if (!set) reject(bed, "'{}' is not a phase set", interval.name);
    stretches.push_back({interval.contig, interval.start, interval.end, *set});
  }
  return stretches;
}

}  // namespace ccsflow::bio
