#include "lib/mods/bedmethyl.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "lib/mods/site_rows.hpp"

namespace ccsflow::bio {
namespace {

constexpr std::string_view kSetPrefix = "PS:";

struct Count {
  std::uint32_t position;
  std::uint32_t total;
  std::uint32_t methylated;
  std::uint32_t set;  ///< one more than the phase set; 0 for none
};

using CountsByContig = std::map<std::string, std::vector<Count>, std::less<>>;

CountsByContig read_counts(const fs::path& bed) {
  CountsByContig contigs;
  auto contig = contigs.end();
  for (SiteRows rows(bed, SiteRows::Formats::kBedMethyl); const auto row = rows.next();) {
    if (contig == contigs.end() || contig->first != row->contig) {
      contig = contigs.try_emplace(std::string(row->contig)).first;
    }
    const auto set = row->name.starts_with(kSetPrefix)
                         ? parse_number<std::uint32_t>(row->name.substr(kSetPrefix.size()))
                         : std::nullopt;
    contig->second.push_back({row->position, row->total,
                              static_cast<std::uint32_t>(std::nearbyint(row->total * row->level)),
                              set ? *set + 1 : 0});
  }
  for (auto& [name, counts] : contigs) counts.shrink_to_fit();
  return contigs;
}

std::map<std::string, std::int64_t> read_set_names(const fs::path& bed) {
  std::map<std::string, std::int64_t> sets;
  LineReader lines(bed);
  std::array<std::string_view, 4> fields;
  while (const auto line = lines.next()) {
    const auto set = split_fields(*line, fields) == fields.size()
                         ? parse_number<std::int64_t>(fields[3])
                         : std::nullopt;
    if (!set) lines.reject_line("expected a contig, start, end and phase set");
    sets[std::string(fields[0])] = *set;
  }
  return sets;
}

void add_segments(std::vector<Segment>& segments, const std::string& contig,
                  std::array<std::vector<Count>, 2> groups, std::int64_t only_set) {
  const auto place = [](const Count& count) { return std::pair(count.position, count.set); };
  for (auto& group : groups) {
    if (!std::ranges::is_sorted(group, {}, place)) std::ranges::sort(group, {}, place);
  }
  const std::size_t first = segments.size();
  for (std::array<std::size_t, 2> next{};
       next[0] < groups[0].size() || next[1] < groups[1].size();) {
    const std::size_t group =
        next[0] == groups[0].size() || (next[1] < groups[1].size() &&
                                        place(groups[1][next[1]]) < place(groups[0][next[0]]))
            ? 1
            : 0;
    const Count& count = groups[group][next[group]++];
    const std::int64_t set = count.set == 0 ? only_set : std::int64_t{count.set} - 1;
    if (segments.size() == first || segments.back().phase_set != set) {
      segments.push_back({contig, set, {}});
    }
    std::vector<PairedSite>& sites = segments.back().sites;
    if (sites.empty() || sites.back().position != count.position) {
      sites.push_back({count.position, {}, {}});
    }
    sites.back().total[group] += count.total;
    sites.back().methylated[group] += count.methylated;
  }
  for (std::size_t i = first; i < segments.size(); ++i) segments[i].sites.shrink_to_fit();
}

}  // namespace

void write_methyl_rows(TextWriter& out, std::string_view contig, std::span<const MethylRow> rows) {
  constexpr std::size_t kBlock = 1U << 16U;
  fmt::memory_buffer text;
  for (const MethylRow& row : rows) {
    fmt::format_to(fmt::appender(text),
                   FMT_COMPILE("{0}\t{1}\t{2}\t{3}\t{4}\t{5}\t{1}\t{2}\t0,0,0\t{4}\t{6}\n"), contig,
                   row.position, row.position + 1,
                   row.phase_set == kNoPhaseSet
                       ? "."
                       : std::string(kSetPrefix) + std::to_string(row.phase_set),
                   row.coverage, row.strand, row.percent);
    if (text.size() < kBlock && &row != &rows.back()) continue;
    out.write({text.data(), text.size()});
    text.clear();
  }
}

std::vector<Segment> read_paired_sites(const fs::path& first, const std::optional<fs::path>& second,
                                       const std::optional<fs::path>& phase_sets) {
  CountsByContig ones = read_counts(first);
  CountsByContig twos = second ? read_counts(*second) : CountsByContig{};
  const auto set_names =
      phase_sets ? read_set_names(*phase_sets) : std::map<std::string, std::int64_t>{};
  for (const auto& [contig, counts] : twos) ones.try_emplace(contig);
  std::vector<Segment> segments;
  for (auto& [contig, counts] : ones) {
    const auto only_set = set_names.find(contig);
    add_segments(segments, contig, {std::move(counts), std::move(twos[contig])},
                 only_set == set_names.end() ? kNoPhaseSet : only_set->second);
  }
  return segments;
}

}  // namespace ccsflow::bio
