#include "lib/pores/hmm/events.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "lib/pores/hmm/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lib/pores/hmm/events.cpp"
#include <hwy/foreach_target.h>  // before the other Highway headers

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ccsflow::nanopore::HWY_NAMESPACE {
namespace {

/// For `count` places from `current`, compares the samples before with those from there on. The
/// variance loses most of its digits, so the mix of precisions decides where events end, and is
/// nanopolish's.
template <int kWidth>
HWY_INLINE void sliding_t(const float* HWY_RESTRICT current, std::ptrdiff_t count,
                          float* HWY_RESTRICT out) {
  constexpr std::ptrdiff_t kBlock = 512;
  constexpr double kShare = 1.0 / kWidth;
  std::array<double, kBlock + kWidth> sums;
  std::array<double, kBlock + kWidth> squares;
  for (; count > 0; count -= kBlock, current += kBlock, out += kBlock) {
    const std::ptrdiff_t size = std::min(count, kBlock);
    for (std::ptrdiff_t i = 0; i < size + kWidth; ++i) {
      double sum = 0;
      double square = 0;
      for (std::ptrdiff_t j = i - kWidth; j < i; ++j) {
        sum += current[j];
        square += current[j] * current[j];
      }
      sums[i] = sum;
      squares[i] = square;
    }
    for (std::ptrdiff_t i = 0; i < size; ++i) {
      const auto before = static_cast<float>(sums[i] * kShare);
      const float after = static_cast<float>(sums[i + kWidth]) / kWidth;
      const auto variance =
          static_cast<float>(squares[i] * kShare - before * before +
                             static_cast<float>(squares[i + kWidth]) / kWidth - after * after);
      out[i] = std::abs(after - before) /
               std::sqrt(std::max(variance, kWidth * std::numeric_limits<float>::min()) / kWidth);
    }
  }
}

}  // namespace

/// Leaves alone the places at either end where a window does not fit.
void t_statistics(std::span<const float> current, float* narrow, float* wide) {
  if (current.size() < 12) return;
  sliding_t<3>(current.data() + 3, std::ssize(current) - 5, narrow + 3);
  sliding_t<6>(current.data() + 6, std::ssize(current) - 11, wide + 6);
}

}  // namespace ccsflow::nanopore::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ccsflow::nanopore {

HWY_EXPORT(t_statistics);

namespace {

/// Follows one statistic down into a valley and then over a peak.
struct PeakFinder {
  static constexpr float kProminence = 0.2F;

  std::uint32_t width;
  float threshold;
  float extreme = std::numeric_limits<float>::max();
  std::uint32_t peak = 0;  ///< 0 in a valley
  bool fallen = false;

  void climb(std::uint32_t at, float value) {
    if (peak == 0 ? value - extreme > kProminence : value > extreme) {
      extreme = value;
      peak = at;
    } else if (peak == 0) {
      extreme = std::min(extreme, value);
    }
  }

  bool is_high() const { return peak != 0 && extreme > threshold; }

  /// Adds the peak once it lies far enough behind.
  void settle(std::uint32_t at, float value, std::vector<std::uint32_t>& starts) {
    fallen = fallen || extreme - value > kProminence;
    if (!fallen || at - peak <= width / 2) return;
    if (peak > starts.back()) starts.push_back(peak);
    *this = {width, threshold, value};
  }
};

}  // namespace

Events detect_events(std::span<const float> current) {
  if (current.empty()) return {{}, {0}};
  std::vector<float> narrow_t(current.size());
  std::vector<float> wide_t(current.size());
  HWY_DYNAMIC_DISPATCH(t_statistics)(current, narrow_t.data(), wide_t.data());

  Events events{{}, {0}};
  constexpr PeakFinder kWide{6, 9.0F};
  PeakFinder narrow{3, 1.4F};
  PeakFinder wide = kWide;
  std::uint32_t masked_to = 0;
  const auto size = static_cast<std::uint32_t>(current.size());
  for (std::uint32_t at = 1; at < size; ++at) {
    const bool was_on_peak = narrow.peak != 0;
    narrow.climb(at, narrow_t[at]);
    if (was_on_peak && narrow.is_high()) {
      masked_to = narrow.peak + narrow.width;
      wide = kWide;
      narrow.settle(at, narrow_t[at], events.starts);
    }
    if (at <= masked_to) continue;
    wide.climb(at, wide_t[at]);
    if (wide.is_high()) wide.settle(at, wide_t[at], events.starts);
  }
  events.starts.push_back(size);
  events.means.resize(events.starts.size() - 1);
  for (std::size_t i = 0; i < events.means.size(); ++i) {
    const auto samples = current.subspan(events.starts[i], events.length(i));
    events.means[i] = static_cast<float>(std::accumulate(samples.begin(), samples.end(), 0.0)) /
                      static_cast<float>(samples.size());
  }
  return events;
}

}  // namespace ccsflow::nanopore
#endif
