#include "report/read_qc.hpp"

#include <cmath>

namespace ccsflow::report {
namespace {

using namespace bio;

constexpr hts_pos_t kDepthWindow = 1000;

/// About 40 bars, up to the value that 99.5% of the items stay under.
Series bars_of(const Histogram& histogram) {
  double total = 0;
  for (const auto& [value, count] : histogram) total += count;
  std::int64_t top = 0;
  for (double below = 0; const auto& [value, count] : histogram) {
    if (below < 0.995 * total) top = value;
    below += count;
  }
  const std::int64_t width = top / 40 + 1;
  Series bars{.name = "", .points = {}, .style = Series::Style::kBars};
  for (std::int64_t first = 0; first <= top + width; first += width) {
    double count = 0;
    for (auto item = histogram.lower_bound(first); item != histogram.lower_bound(first + width);
         ++item) {
      count += item->second;
    }
    bars.points.push_back({static_cast<double>(2 * first + width - 1) / 2, count});
  }
  return bars;
}

}  // namespace

double length_at_share(const Histogram& lengths, double share) {
  double rest = 0;
  for (const auto& [length, count] : lengths) rest += share * static_cast<double>(length) * count;
  for (auto item = lengths.rbegin(); item != lengths.rend(); ++item) {
    rest -= static_cast<double>(item->first) * item->second;
    if (rest < 1e-3) return static_cast<double>(item->first);
  }
  return 0;
}

ReadQc::ReadQc(const SortedReads& reads) : reads_(reads) {
  for (int contig = 0; contig < reads.contig_count(); ++contig) {
    genome_ += static_cast<double>(reads.contig_length(contig));
  }
}

void ReadQc::add(const bam1_t& record, const PlacedRead* placed) {
  if (is_evidence(record)) add_depth(record);
  if (placed) {
    for (const PlacedCall& call : placed->calls) ++likelihoods_[call.likelihood];
  }
  if (!is_primary(record)) return;
  ++primary_;
  ++lengths_[record.core.l_qseq];
  bases_ += record.core.l_qseq;
  if (has_flag(record, BAM_FUNMAP)) return;
  ++mapped_;
  tagged_ += (placed ? placed->haplotype : integer_tag(record, "HP").value_or(0)) != 0 ? 1 : 0;
  with_calls_ += placed && !placed->calls.empty() ? 1 : 0;
}

void ReadQc::add_depth(const bam1_t& record) {
  if (record.core.tid != contig_) end_contig();
  contig_ = record.core.tid;
  const hts_pos_t end = std::min(bam_endpos(&record), reads_.contig_length(contig_));
  for (hts_pos_t from = record.core.pos; from < end;) {
    const hts_pos_t window = from - from % kDepthWindow;
    const hts_pos_t to = std::min(window + kDepthWindow, end);
    windows_[window] += static_cast<double>(to - std::exchange(from, to));
  }
}

void ReadQc::end_contig() {
  for (const auto& [window, bases] : std::exchange(windows_, {})) {
    const auto length =
        static_cast<double>(std::min(kDepthWindow, reads_.contig_length(contig_) - window));
    ++depths_[std::llround(bases / length)];
    aligned_bases_ += bases;
    covered_bases_ += length;
  }
}

Section ReadQc::section() {
  constexpr std::size_t kValuesInBar = 8;
  end_contig();
  Series probabilities{.name = "", .points = {}, .style = Series::Style::kBars};
  double calls = 0;
  double methylated = 0;
  double clear = 0;
  for (std::size_t value = 0; value < likelihoods_.size(); ++value) {
    const PlacedCall call{0, static_cast<std::uint8_t>(value)};
    if (value % kValuesInBar == 0) {
      probabilities.points.push_back({(static_cast<double>(value) + kValuesInBar / 2.0) / 256, 0});
    }
    probabilities.points.back()[1] += likelihoods_[value];
    calls += likelihoods_[value];
    methylated += call.methylated() ? likelihoods_[value] : 0;
    clear += is_clear(call.likelihood, 0.33) ? likelihoods_[value] : 0;
  }
  Section section("Reads and calls");
  section.figure("reads", fmt::format("{:.0f}", primary_));
  section.figure("sequenced", bases_text(bases_));
  section.figure("read N50", bases_text(length_at_share(lengths_, 0.5)));
  section.figure("mapped", percent(mapped_, primary_));
  section.figure("of the genome covered", percent(covered_bases_, genome_));
  section.figure("mean depth there",
                 fmt::format("{:.1f}x", aligned_bases_ / std::max(covered_bases_, 1.0)));
  section.figure("of mapped reads have calls", percent(with_calls_, mapped_));
  section.figure("of calls methylated", percent(methylated, calls));
  section.figure("of calls unambiguous", percent(clear, calls));
  section.plot({"Coverage", {"Depth"}, {"Covered 1 kb windows"}, {bars_of(depths_)}});
  section.plot({"Read length", {"Bases"}, {"Reads"}, {bars_of(lengths_)}});
  section.plot(
      {"Call probabilities", {"Probability of 5mC", Point{0, 1}}, {"Calls"}, {probabilities}});
  return section;
}

}  // namespace ccsflow::report
