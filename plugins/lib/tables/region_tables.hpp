#pragma once

#include "lib/tables/typed_table.hpp"

namespace ccsflow::bio {

/// A region where the haplotypes of one phase set differ.
struct AlleleRegionRow {
  std::string chrom{};
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::int64_t length = 0;
  std::int64_t cpgs = 0;
  double hp1_methylation = NAN;
  double hp2_methylation = NAN;
  double difference = NAN;
  double area = NAN;  ///< the difference times the CpGs
  MaybeInteger phase_set{};
  std::int64_t hp1_reads = 0;
  std::int64_t hp2_reads = 0;
  double z = NAN;
  double p = NAN;  ///< of z, as if the region had been chosen beforehand
  double q = NAN;
  double statistic = NAN;  ///< G of its strongest window
  std::string gene = ".";
  MaybeInteger gene_distance{};
  std::string island = ".";

  static Columns<AlleleRegionRow> columns() {
    using R = AlleleRegionRow;
    return {{"chrom", &R::chrom},
            {"start", &R::start},
            {"end", &R::end},
            {"length", &R::length},
            {"cpgs", &R::cpgs},
            {"hp1_methylation", &R::hp1_methylation},
            {"hp2_methylation", &R::hp2_methylation},
            {"difference", &R::difference},
            {"area", &R::area},
            {"phase_set", &R::phase_set},
            {"hp1_reads", &R::hp1_reads},
            {"hp2_reads", &R::hp2_reads},
            {"z", &R::z, "{:.3f}"},
            {"p", &R::p, "{:.4g}"},
            {"q", &R::q, "{:.4g}"},
            {"statistic", &R::statistic, "{:.2f}"},
            {"gene", &R::gene},
            {"gene_distance", &R::gene_distance},
            {"island", &R::island}};
  }
};

/// How many regions of all the shuffles have one statistic.
struct ChanceRow {
  double statistic = NAN;
  std::int64_t regions = 0;

  static Columns<ChanceRow> columns() {
    using R = ChanceRow;
    return {{"statistic", &R::statistic, "{:.2f}"}, {"regions", &R::regions}};
  }
};

}  // namespace ccsflow::bio
