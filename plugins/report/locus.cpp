#include "report/locus.hpp"

#include <algorithm>
#include <cmath>

namespace ccsflow::report {
namespace {

using namespace bio;

/// The column of each CpG that is drawn. Past the limit, neighbours share one.
std::map<std::uint32_t, std::size_t> columns_of(const std::vector<PlacedRead>& reads) {
  constexpr std::size_t kMostColumns = 240;
  std::map<std::uint32_t, std::size_t> sites;
  for (const PlacedRead& read : reads) {
    for (const PlacedCall& call : read.calls) ++sites[call.position];
  }
  const std::size_t shared = sites.size() / (kMostColumns + 1) + 1;
  for (std::size_t i = 0; auto& [position, column] : sites) column = i++ / shared;
  return sites;
}

/// A digit for each column's mean, and a dot where there is none.
class Digits {
 public:
  void add(std::size_t column, double value) {
    sums_.resize(std::max(sums_.size(), column + 1));
    sums_[column][0] += value;
    ++sums_[column][1];
  }
  std::string text(int levels) const {
    std::string digits;
    for (const auto& [sum, count] : sums_) {
      digits +=
          count > 0
              ? "0123456789abcdefghijklmnopqrstuvwxyz"[std::lround((levels - 1) * sum / count)]
              : '.';
    }
    return digits;
  }

 private:
  std::vector<std::array<double, 2>> sums_;
};

Json draw_group(std::vector<const PlacedRead*> reads, std::size_t most_reads,
                const std::map<std::uint32_t, std::size_t>& columns) {
  std::ranges::stable_sort(reads, std::greater(),
                           [](const PlacedRead* read) { return read->calls.size(); });
  Digits levels;
  Json rows = Json::array();
  for (const PlacedRead* read : reads) {
    Digits own;
    for (const PlacedCall& call : read->calls) {
      const auto column = columns.find(call.position);
      if (column == columns.end()) continue;
      own.add(column->second, call.likelihood / 255.0);
      levels.add(column->second, call.methylated() ? 1 : 0);
    }
    if (rows.size() < most_reads) rows.push_back(own.text(10));
  }
  return {{"reads", reads.size()}, {"levels", levels.text(36)}, {"rows", std::move(rows)}};
}

}  // namespace

Interval Locus::window() const {
  const std::int64_t flank = std::max<std::int64_t>(800, (interval.end - interval.start) / 4);
  return {interval.contig, std::max<std::int64_t>(interval.start - flank, 0), interval.end + flank};
}

Json draw_locus(const Locus& locus, const std::vector<PlacedRead>& reads) {
  const std::map<std::uint32_t, std::size_t> columns = columns_of(reads);
  const Interval window = locus.window();
  std::vector<std::int64_t> offsets;
  for (const auto& [position, column] : columns) {
    if (column == offsets.size()) offsets.push_back(position - window.start);
  }
  std::array<std::vector<const PlacedRead*>, 3> groups;
  for (const PlacedRead& read : reads) {
    const bool in_set = std::to_string(read.phase_set) == locus.phase_set;
    groups.at(in_set ? read.haplotype : 0).push_back(&read);
  }
  return {{"table", locus.table},
          {"name", locus.interval.name},
          {"chrom", locus.interval.contig},
          {"start", locus.interval.start},
          {"end", locus.interval.end},
          {"from", window.start},
          {"to", window.end},
          {"phase_set", locus.phase_set},
          {"offsets", offsets},
          {"groups",
           {draw_group(groups[1], 25, columns), draw_group(groups[2], 25, columns),
            draw_group(groups[0], 12, columns)}}};
}

}  // namespace ccsflow::report
