#pragma once

#include <cstdint>

namespace ccsflow::dmr {

/// The beta-binomial dispersion of one site with the given mean, shrunk towards a log-normal prior.
double estimate_dispersion(std::uint32_t methylated, std::uint32_t total, double mean);

}  // namespace ccsflow::dmr
