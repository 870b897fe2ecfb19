#include "evaluate/stages.hpp"
#include "lib/genome/intervals.hpp"
#include "lib/tables/evaluation_tables.hpp"

namespace ccsflow::evaluate {
namespace {

using namespace bio;

DistanceRow distances_from(const char* name, const std::vector<Interval>& from,
                           const std::vector<Interval>& to) {
  constexpr std::array<std::int64_t, 4> kLimits = {1, 1000, 10'000, 100'000};
  const IntervalIndex index(to);
  std::array<double, kLimits.size()> within{};
  for (const Interval& interval : from) {
    const auto nearest = index.nearest(interval);
    for (std::size_t i = 0; nearest && i < kLimits.size(); ++i) {
      within.at(i) += nearest->distance < kLimits.at(i) ? 1 : 0;
    }
  }
  for (double& share : within) share /= static_cast<double>(from.size());
  return {name, std::ssize(from), within[0], within[1], within[2], within[3]};
}

void distances(const Context& context) {
  // A sample may have several rows in a sheet, which all name its regions.
  const std::vector<fs::path> listed = context.inputs("dmrs");
  if (std::ranges::count(listed, listed.at(0)) != std::ssize(listed)) {
    reject(listed[0], "its sample also has another file of regions");
  }
  const std::vector<Interval> own = read_intervals(listed[0]);
  const std::vector<Interval> other = read_intervals(context.input("other"));
  write_table(context.output("distances"),
              std::vector{distances_from("own", own, other), distances_from("other", other, own)});
}

}  // namespace

Stage distances_stage() {
  return {.name = "distances",
          .help = "Give the share of each set's regions that lie near one of the other set",
          .inputs = {files("dmrs", "BED or a callDMR table"), file("other", "The same")},
          .outputs = {{"distances", "dmr_distances.tsv", "A row for each set"}},
          .run = distances};
}

}  // namespace ccsflow::evaluate
