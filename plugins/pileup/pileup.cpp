#include "pileup/pileup.hpp"

#include <algorithm>
#include <boost/sort/spreadsort/integer_sort.hpp>

namespace ccsflow::ccsmeth {
namespace {

using namespace bio;

constexpr hts_pos_t kWindow = 50'000;

}  // namespace

Pileup::Pileup(const SiteOptions& options, std::string bases, SkipCounts& skipped,
               std::function<void(const Site&)> emit)
    : strands_apart_(options.no_comb),
      placer_(options, std::move(bases), skipped),
      emit_(std::move(emit)) {}

bool Pileup::add(const bam1_t& record) {
  const PlacedRead* read = placer_.place(record);
  if (!read) return false;
  // A reverse read's first call may move one base to the left of where it starts.
  if (read->start > emitted_to_ + kWindow) emit_before(read->start - 1);
  if (read->haplotype != 0) spans_.push_back({read->start - 1, read->end, read->phase_set});
  // The reverse strand's C is one base on, so its place is that of the forward one plus three.
  const std::int64_t shift = strands_apart_ && read->reverse ? 3 : 0;
  for (const PlacedCall& call : read->calls) {
    calls_.push_back({2 * std::int64_t{call.position} + shift, read->phase_set, read->haplotype,
                      call.likelihood});
  }
  return !read->calls.empty();
}

std::int64_t Pileup::leading_set(hts_pos_t position) const {
  std::map<std::uint32_t, int> depths;
  for (const TaggedSpan& span : spans_) {
    if (span.start <= position && position < span.end) ++depths[span.phase_set];
  }
  if (depths.empty()) return kNoPhaseSet;
  return std::ranges::max_element(depths, {}, [](const auto& entry) { return entry.second; })
      ->first;
}

void Pileup::emit_before(hts_pos_t limit) {
  const auto complete = std::partition(
      calls_.begin(), calls_.end(), [limit](const Call& call) { return call.place >= 2 * limit; });
  boost::sort::spreadsort::integer_sort(
      complete, calls_.end(), [](const Call& call, unsigned bits) { return call.place >> bits; },
      [](const Call& a, const Call& b) { return a.place < b.place; });
  const bool one_set = std::ranges::all_of(
      spans_, [&](const TaggedSpan& span) { return span.phase_set == spans_[0].phase_set; });
  Site site;
  for (auto call = complete; call != calls_.end();) {
    const std::int64_t place = call->place;
    site.position = place / 2;
    site.reverse = place % 2 != 0;
    site.phase_set = kNoPhaseSet;
    for (auto& calls : site.calls) calls.clear();
    const std::int64_t set =
        one_set && !spans_.empty() ? spans_[0].phase_set : leading_set(site.position);
    for (; call != calls_.end() && call->place == place; ++call) {
      site.calls[0].push_back(call->likelihood);
      if (call->haplotype == 0 || call->phase_set != set) continue;
      site.calls.at(call->haplotype).push_back(call->likelihood);
      site.phase_set = call->phase_set;
    }
    emit_(site);
  }
  calls_.erase(complete, calls_.end());
  std::erase_if(spans_, [limit](const TaggedSpan& span) { return span.end <= limit; });
  emitted_to_ = limit;
}

}  // namespace ccsflow::ccsmeth
