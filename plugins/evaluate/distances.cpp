#include "evaluate/stages.hpp"
#include "lib/base/text_file.hpp"
#include "lib/genome/intervals.hpp"
#include "lib/stats/statistics.hpp"

namespace ccsflow::evaluate {
namespace {

using namespace bio;

void write_distances(TextWriter& out, const char* name, const std::vector<Interval>& from,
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
  out.print("{}\t{}", name, from.size());
  for (const double count : within) {
    out.print("\t{}", decimal(count / static_cast<double>(from.size())));
  }
  out.write("\n");
}

void distances(const Context& context) {
  // A sample may have several rows in a sheet, which all name its regions.
  const std::vector<fs::path> listed = context.inputs("dmrs");
  if (std::ranges::count(listed, listed.at(0)) != std::ssize(listed)) {
    reject(listed[0], "its sample also has another file of regions");
  }
  const std::vector<Interval> own = read_intervals(listed[0]);
  const std::vector<Interval> other = read_intervals(context.input("other"));
  TextWriter out(context.output("distances"));
  out.write("set\tregions\toverlapping\twithin_1kb\twithin_10kb\twithin_100kb\n");
  write_distances(out, "own", own, other);
  write_distances(out, "other", other, own);
  out.close();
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
