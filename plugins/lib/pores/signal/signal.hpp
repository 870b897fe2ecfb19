#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ccsflow::nanopore {

/// One read's raw current, as the sequencer recorded it.
struct Signal {
  std::string read_id;
  double digitisation = 1;
  double offset = 0;
  double range = 1;
  double sampling_rate = 1;  ///< samples a second
  std::vector<std::int16_t> samples{};

  /// In single precision throughout, because event boundaries depend on the rounding.
  std::vector<float> picoamperes() const {
    const float unit = static_cast<float>(range) / static_cast<float>(digitisation);
    const auto shift = static_cast<float>(offset);
    std::vector<float> current(samples.size());
    for (std::size_t i = 0; i < samples.size(); ++i) {
      current[i] = (static_cast<float>(samples[i]) + shift) * unit;
    }
    return current;
  }
};

}  // namespace ccsflow::nanopore
