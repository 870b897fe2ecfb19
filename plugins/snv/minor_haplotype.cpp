#include "snv/minor_haplotype.hpp"

#include <algorithm>

#include "snv/variant.hpp"

namespace ccsflow::snv {
namespace {

constexpr std::size_t kRememberedSites = 16;
constexpr std::ptrdiff_t kMinSharedReads = 3;
constexpr std::ptrdiff_t kSharedPerConflict = 3;

std::ptrdiff_t count_common(const std::vector<std::uint32_t>& a,
                            const std::vector<std::uint32_t>& b) {
  return std::ranges::count_if(
      a, [&](std::uint32_t read) { return std::ranges::binary_search(b, read); });
}

bool split_alike(const ReadSplit& a, const ReadSplit& b) {
  const std::ptrdiff_t shared = count_common(a.minor, b.minor);
  return shared >= kMinSharedReads &&
         shared >=
             kSharedPerConflict * (count_common(a.minor, b.major) + count_common(b.minor, a.major));
}

}  // namespace

std::vector<std::size_t> MinorHaplotypes::add(std::size_t variant, std::int64_t position,
                                              ReadSplit split) {
  std::vector<std::size_t> linked;
  if (std::ssize(split.minor) < kMinSharedReads) return linked;
  for (const Site& site : recent_) {
    if (position - site.position > kErrorReach && split_alike(site.split, split)) {
      linked.push_back(site.variant);
    }
  }
  recent_.push_back({variant, position, std::move(split)});
  if (recent_.size() > kRememberedSites) recent_.pop_front();
  return linked;
}

}  // namespace ccsflow::snv
