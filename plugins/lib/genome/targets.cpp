#include "lib/genome/targets.hpp"

namespace ccsflow::bio {
namespace {

std::vector<Interval> listed_targets(const std::optional<fs::path>& bed) {
  if (!bed) return {};
  std::vector<Interval> intervals = read_intervals(*bed);
  if (intervals.empty()) reject(*bed, "it holds no targets");
  return intervals;
}

std::vector<Span> joined(std::vector<Span> spans) {
  std::ranges::sort(spans, {}, &Span::start);
  std::vector<Span> apart;
  for (const Span& span : spans) {
    if (apart.empty() || span.start > apart.back().end) apart.push_back(span);
    apart.back().end = std::max(apart.back().end, span.end);
  }
  return apart;
}

}  // namespace

ContigTargets::ContigTargets(std::vector<Span> spans) : spans_(joined(std::move(spans))) {}

std::span<const Span> ContigTargets::from(std::int64_t position) const {
  return {std::ranges::upper_bound(spans_, position, {}, &Span::end), spans_.end()};
}

std::int64_t ContigTargets::bases_in(std::int64_t start, std::int64_t end) const {
  std::int64_t bases = 0;
  for (const Span& span : from(start)) {
    if (span.start >= end) break;
    bases += std::min(span.end, end) - std::max(span.start, start);
  }
  return bases;
}

bool ContigTargets::overlaps(std::int64_t start, std::int64_t end) const {
  const std::span<const Span> rest = from(start);
  return !rest.empty() && rest.front().start < end;
}

std::optional<Span> ContigTargets::around(std::int64_t start, std::int64_t end) const {
  const std::span<const Span> rest = from(start);
  if (rest.empty() || rest.front().start > start || rest.front().end < end) return std::nullopt;
  return rest.front();
}

Targets::Targets(const std::vector<Interval>& intervals) {
  std::map<std::string, std::vector<Span>> spans;
  for (const Interval& one : intervals) spans[one.contig].push_back({one.start, one.end});
  for (auto& [contig, own] : spans) contigs_.emplace(contig, ContigTargets(std::move(own)));
}

Targets::Targets(const Context& context, const char* input)
    : Targets(listed_targets(context.optional_input(input))) {}

const ContigTargets& Targets::on(std::string_view contig) const {
  static const ContigTargets all;
  static const ContigTargets none{std::vector<Span>()};
  const auto found = contigs_.find(contig);
  return found != contigs_.end() ? found->second : is_whole_genome() ? all : none;
}

}  // namespace ccsflow::bio
