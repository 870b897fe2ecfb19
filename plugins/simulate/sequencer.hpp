#pragma once

#include "lib/hts/record.hpp"
#include "simulate/genome.hpp"

namespace ccsflow::simulate {

/// The name starts as a Sequel II movie's does.
inline constexpr const char* kMovie = "m64000_simulated";

struct ReadSettings {
  double length;
  bool kinetics;  ///< or else 5mC calls, as an instrument makes them
};

/// A HiFi read from a random place, haplotype and strand, with mostly homopolymer errors. Its
/// kinetics follow an invented rule, so a model trained on them knows nothing of real reads.
bio::Record sequence_read(const Chromosome& chromosome, const ReadSettings& settings,
                          std::size_t serial, Random& random);

}  // namespace ccsflow::simulate
