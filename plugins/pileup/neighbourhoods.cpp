#include "pileup/neighbourhoods.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ccsflow::pileup {
namespace {

constexpr std::size_t kSide = kWindowSites / 2;
constexpr std::int64_t kPaddingDistance = 1000;
constexpr std::size_t kBatch = 3072;

}  // namespace

void Neighbourhoods::pad(std::int64_t position) {
  entries_.insert(entries_.end(), kSide, Entry{position});
}

void Neighbourhoods::add(std::int64_t position, std::span<const std::uint8_t> calls,
                         std::size_t label) {
  if (entries_.empty()) pad(position - kPaddingDistance);
  auto& histogram = entries_.emplace_back(Entry{position, label}).histogram;
  for (const std::uint8_t likelihood : calls) {
    ++histogram[std::size_t{likelihood} * kHistogramBins / 256];
  }
  const float norm =
      std::sqrt(std::inner_product(histogram.begin(), histogram.end(), histogram.begin(), 0.0F));
  for (float& bin : histogram) bin /= norm;
  if (entries_.size() == kBatch + 2 * kSide) flush();
}

void Neighbourhoods::flush() {
  const std::size_t count = entries_.size() - 2 * kSide;
  windows_.resize(count);
  std::vector<std::size_t> labels(count);
  for (std::size_t i = 0; i < count; ++i) {
    const Entry& centre = entries_[i + kSide];
    labels[i] = centre.label;
    float* feature = windows_[i].data();
    for (const Entry& entry : std::span(entries_).subspan(i, kWindowSites)) {
      feature = std::ranges::copy(entry.histogram, feature).out;
      *feature++ = static_cast<float>(std::abs(entry.position - centre.position));
    }
  }
  sink_(windows_, labels);
  entries_.erase(entries_.begin(), entries_.begin() + static_cast<std::ptrdiff_t>(count));
}

void Neighbourhoods::close() {
  if (entries_.empty()) return;
  pad(entries_.back().position + kPaddingDistance);
  flush();
  entries_.clear();
}

}  // namespace ccsflow::pileup
