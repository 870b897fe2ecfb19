#pragma once

#include "lib/tables/typed_table.hpp"

namespace ccsflow::bio {

/// Single calls against the truth, with or without the unclear ones.
struct ReadLevelRow {
  std::string region{};
  double filter = NAN;
  std::int64_t methylated_calls = 0;
  std::int64_t unmethylated_calls = 0;
  double kept = NAN;
  double accuracy = NAN;
  double sensitivity = NAN;
  double specificity = NAN;
  double auc = NAN;

  static Columns<ReadLevelRow> columns() {
    using R = ReadLevelRow;
    return {{"region", &R::region},
            {"filter", &R::filter, "{}"},
            {"methylated_calls", &R::methylated_calls},
            {"unmethylated_calls", &R::unmethylated_calls},
            {"kept", &R::kept},
            {"accuracy", &R::accuracy},
            {"sensitivity", &R::sensitivity},
            {"specificity", &R::specificity},
            {"auc", &R::auc}};
  }
};

/// Frequencies against the truth, at one coverage.
struct SiteLevelRow {
  std::string region{};
  std::string mode{};
  double coverage = NAN;
  double sites = NAN;
  double pearson = NAN;
  double r2 = NAN;
  double spearman = NAN;
  double rmse = NAN;

  static Columns<SiteLevelRow> columns() {
    using R = SiteLevelRow;
    return {{"region", &R::region},           {"mode", &R::mode},
            {"coverage", &R::coverage, "{}"}, {"sites", &R::sites, "{:.0f}"},
            {"pearson", &R::pearson},         {"r2", &R::r2},
            {"spearman", &R::spearman},       {"rmse", &R::rmse}};
  }
};

/// How many of the reference's CpGs have some coverage, overall and on both haplotypes.
struct CpgCoverageRow {
  std::string region{};
  std::int64_t cpgs = 0;
  std::int64_t min_coverage = 0;
  std::int64_t covered = 0;
  std::int64_t phased = 0;

  static Columns<CpgCoverageRow> columns() {
    using R = CpgCoverageRow;
    return {{"region", &R::region},
            {"cpgs", &R::cpgs},
            {"min_coverage", &R::min_coverage},
            {"covered", &R::covered},
            {"phased", &R::phased}};
  }
};

/// The share of one set's regions that lie near a region of the other set.
struct DistanceRow {
  std::string set{};
  std::int64_t regions = 0;
  double overlapping = NAN;
  double within_1kb = NAN;
  double within_10kb = NAN;
  double within_100kb = NAN;

  static Columns<DistanceRow> columns() {
    using R = DistanceRow;
    return {{"set", &R::set},
            {"regions", &R::regions},
            {"overlapping", &R::overlapping},
            {"within_1kb", &R::within_1kb},
            {"within_10kb", &R::within_10kb},
            {"within_100kb", &R::within_100kb}};
  }
};

/// The share of the reads that gives a coverage.
struct SubsampleRow {
  std::string mode{};
  double coverage = NAN;
  double fraction = NAN;
  std::int64_t seed = 0;

  static Columns<SubsampleRow> columns() {
    using R = SubsampleRow;
    return {{"mode", &R::mode},
            {"coverage", &R::coverage, "{:g}"},
            {"fraction", &R::fraction, "{:.6f}"},
            {"seed", &R::seed}};
  }
};

}  // namespace ccsflow::bio
