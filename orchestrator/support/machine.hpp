#pragma once

#include <cstdint>
#include <string>

#include "support/files.hpp"
#include "support/units.hpp"

namespace ccsflow {

struct Resources {
  int cpus = 1;
  std::uint64_t memory = 0;  ///< 0: no amount named
  Millis time = 0;           ///< 0: no limit
};

/// `request` cut down to `limit`.
Resources capped(Resources request, const Resources& limit);

/// What this process may use: its CPU affinity and the RAM, within every control group above it.
/// `root` stands for "/".
Resources available_resources(const fs::path& root = "/");

std::string host_name();

}  // namespace ccsflow
