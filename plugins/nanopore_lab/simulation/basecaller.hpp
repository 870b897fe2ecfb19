#pragma once

#include <random>

#include "lib/hts/record.hpp"

namespace ccsflow::nanopore {

/// A molecule as a nanopore basecaller might read it.
struct Basecalls {
  std::string bases;
  std::string qualities;
  /// How many bases each of the molecule's became: 0, 1, or 2 with an insertion after it.
  std::vector<std::uint8_t> copies;
};

/// About `error_rate` of the bases are wrong. As in real reads, the rate and the wrong base depend
/// on the strand's own context, so reads of one strand share errors; long runs of one base lose
/// some; and low qualities mark errors only loosely.
Basecalls miscall(std::string_view molecule, double error_rate, std::mt19937_64& random);

/// A record for the basecalls of `source`, with no tags. Any alignment is carried over.
bio::Record basecalled_record(const bam1_t& source, Basecalls calls);

}  // namespace ccsflow::nanopore
