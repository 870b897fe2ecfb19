#include "reads/alt_placement.hpp"

#include <unordered_map>

namespace ccsflow::reads {
namespace {

using namespace bio;

constexpr int kAnchorLength = 32;
constexpr unsigned kSamplingBits = 7;  // one 32-mer in 128 is looked at
constexpr std::int64_t kMaxGap = 20'000;
/// Fewer are a chance match or a short repeat, which takes no long read away.
constexpr int kMinAnchors = 8;

/// Calls `visit(code, start)` for a sample of the 32-mers that is the same on either strand.
template <typename Visit>
void for_each_anchor(std::string_view bases, const Visit& visit) {
  constexpr std::uint64_t kFibonacciHash = 0x9E3779B97F4A7C15;
  std::uint64_t forward = 0;
  std::uint64_t reverse = 0;
  std::int64_t known = 0;  // bases since the last N
  for (std::size_t i = 0; i < bases.size(); ++i) {
    const auto base = static_cast<std::uint64_t>(
        seq_nt16_int[seq_nt16_table[static_cast<unsigned char>(bases[i])]]);
    known = base < 4 ? known + 1 : 0;
    forward = forward << 2U | (base & 3U);
    reverse = reverse >> 2U | (~base & 3U) << 62U;
    const std::uint64_t code = std::min(forward, reverse);
    if (known >= kAnchorLength && (code * kFibonacciHash) >> (64 - kSamplingBits) == 0) {
      visit(code, static_cast<std::int64_t>(i) + 1 - kAnchorLength);
    }
  }
}

using ContigAndStart = std::pair<int, std::int64_t>;

struct Anchor {
  int copies = 0;  ///< outside the ALT contigs
  ContigAndStart place;
};

}  // namespace

std::vector<Interval> place_alt_contigs(const Reference& reference,
                                        const std::set<std::string>& alts,
                                        const std::set<std::string>& all_alts) {
  if (alts.empty()) return {};
  std::unordered_map<std::uint64_t, Anchor> anchors;
  for (const std::string& alt : alts) {
    for_each_anchor(reference.bases(alt), [&](std::uint64_t code, std::int64_t) { anchors[code]; });
  }
  for (int contig = 0; contig < reference.contig_count(); ++contig) {
    if (all_alts.contains(reference.contig_name(contig))) continue;
    for_each_anchor(reference.bases(reference.contig_name(contig)),
                    [&](std::uint64_t code, std::int64_t start) {
                      const auto anchor = anchors.find(code);
                      if (anchor != anchors.end()) {
                        anchor->second = {anchor->second.copies + 1, {contig, start}};
                      }
                    });
  }

  std::multimap<ContigAndStart, Interval> stretches;
  for (const std::string& alt : alts) {
    std::set<ContigAndStart> places;
    for_each_anchor(reference.bases(alt), [&](std::uint64_t code, std::int64_t) {
      if (anchors.at(code).copies == 1) places.insert(anchors.at(code).place);
    });
    for (auto next = places.begin(); next != places.end();) {
      const auto [contig, start] = *next;
      std::int64_t end = start;
      int count = 0;
      for (; next != places.end() && next->first == contig && next->second <= end + kMaxGap;
           ++next) {
        end = next->second + kAnchorLength;
        ++count;
      }
      if (count >= kMinAnchors) {
        stretches.emplace(std::pair(contig, start),
                          Interval{reference.contig_name(contig), start, end, alt});
      }
    }
  }
  std::vector<Interval> ordered;
  for (auto& [place, stretch] : stretches) ordered.push_back(std::move(stretch));
  return ordered;
}

}  // namespace ccsflow::reads
