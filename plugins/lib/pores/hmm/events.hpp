#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace ccsflow::nanopore {

/// Stretches of steady current.
struct Events {
  std::vector<float> means;
  std::vector<std::uint32_t> starts;  ///< each one's first sample, and then the end of the last

  std::uint32_t length(std::size_t event) const { return starts[event + 1] - starts[event]; }
};

/// Cuts the current where either of two sliding t-statistics peaks.
Events detect_events(std::span<const float> current);

}  // namespace ccsflow::nanopore
