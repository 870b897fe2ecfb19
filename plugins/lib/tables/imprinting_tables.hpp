#pragma once

#include "lib/tables/typed_table.hpp"

namespace ccsflow::bio {

inline constexpr const char* kNormal = "normal";
inline constexpr const char* kInconclusive = "inconclusive";
inline constexpr const char* kAlleleSpecific = "allele_specific";
inline constexpr const char* kClinical = "clinical";
inline constexpr const char* kWellCharacterized = "well_characterized";

/// One imprinted interval of one sample.
struct ImprintingRow {
  std::string chrom{};
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::string name{};
  std::string origin{};  ///< the parent whose copy is methylated
  MaybeInteger phase_set{};
  std::int64_t hp1_cpgs = 0;
  std::int64_t hp2_cpgs = 0;
  std::int64_t hp1_calls = 0;
  std::int64_t hp2_calls = 0;
  double hp1_methylation = NAN;
  double hp2_methylation = NAN;
  double difference = NAN;
  std::int64_t hp1_reads = 0;
  std::int64_t hp2_reads = 0;
  double p = NAN;
  std::string status{};
  std::string kind{};
  std::int64_t all_reads = 0;
  double all_methylation = NAN;
  std::string nearest_dmr = ".";
  double dmr_distance = NAN;
  std::string verdict{};
  std::int64_t molecules = 0;  ///< those that are clearly methylated or unmethylated
  double methylated_share = NAN;
  double share_low = NAN;
  double share_high = NAN;
  double mosaic_fraction = NAN;
  double verdict_p = NAN;
  double depth_ratio = NAN;
  double het_snvs = NAN;
  double homozygous_run = NAN;
  double mendel_sites = NAN;
  double father_errors = NAN;
  double mother_errors = NAN;
  std::string mechanism = ".";
  std::string missing_parent = ".";
  std::string seen_in = ".";  ///< the disorder that an abnormal verdict is seen in
  std::string comment = ".";
  std::string gene = ".";
  MaybeInteger gene_distance{};
  std::string island = ".";

  bool is_abnormal() const { return verdict != kNormal && verdict != kInconclusive; }

  static Columns<ImprintingRow> columns() {
    using R = ImprintingRow;
    return {{"chrom", &R::chrom},
            {"start", &R::start},
            {"end", &R::end},
            {"name", &R::name},
            {"origin", &R::origin},
            {"phase_set", &R::phase_set},
            {"hp1_cpgs", &R::hp1_cpgs},
            {"hp2_cpgs", &R::hp2_cpgs},
            {"hp1_calls", &R::hp1_calls},
            {"hp2_calls", &R::hp2_calls},
            {"hp1_methylation", &R::hp1_methylation},
            {"hp2_methylation", &R::hp2_methylation},
            {"difference", &R::difference},
            {"hp1_reads", &R::hp1_reads},
            {"hp2_reads", &R::hp2_reads},
            {"p", &R::p, "{:.3g}"},
            {"status", &R::status},
            {"class", &R::kind},
            {"all_reads", &R::all_reads},
            {"all_methylation", &R::all_methylation},
            {"nearest_dmr", &R::nearest_dmr},
            {"dmr_distance", &R::dmr_distance, "{:.0f}"},
            {"verdict", &R::verdict},
            {"molecules", &R::molecules},
            {"methylated_share", &R::methylated_share, "{:.3f}"},
            {"share_low", &R::share_low, "{:.3f}"},
            {"share_high", &R::share_high, "{:.3f}"},
            {"mosaic_fraction", &R::mosaic_fraction, "{:.2f}"},
            {"verdict_p", &R::verdict_p, "{:.2g}"},
            {"depth_ratio", &R::depth_ratio, "{:.2f}"},
            {"het_snvs", &R::het_snvs, "{:.0f}"},
            {"homozygous_run", &R::homozygous_run, "{:.0f}"},
            {"mendel_sites", &R::mendel_sites, "{:.0f}"},
            {"father_errors", &R::father_errors, "{:.0f}"},
            {"mother_errors", &R::mother_errors, "{:.0f}"},
            {"mechanism", &R::mechanism},
            {"missing_parent", &R::missing_parent},
            {"seen_in", &R::seen_in},
            {"comment", &R::comment},
            {"gene", &R::gene},
            {"gene_distance", &R::gene_distance},
            {"island", &R::island}};
  }
};

/// The intervals of one class.
struct ImprintingSummaryRow {
  std::string kind{};
  std::int64_t intervals = 0;
  std::int64_t measured = 0;
  double lower_quartile = NAN;
  double median_difference = NAN;
  double upper_quartile = NAN;
  double share_over_half = NAN;
  std::int64_t allele_specific = 0;
  std::int64_t both_methylated = 0;
  std::int64_t both_unmethylated = 0;
  std::int64_t both_intermediate = 0;
  std::int64_t too_little_data = 0;
  std::int64_t normal = 0;
  std::int64_t abnormal = 0;
  std::int64_t inconclusive = 0;

  static Columns<ImprintingSummaryRow> columns() {
    using R = ImprintingSummaryRow;
    return {{"class", &R::kind},
            {"intervals", &R::intervals},
            {"measured", &R::measured},
            {"lower_quartile", &R::lower_quartile},
            {"median_difference", &R::median_difference},
            {"upper_quartile", &R::upper_quartile},
            {"share_over_half", &R::share_over_half},
            {"allele_specific", &R::allele_specific},
            {"both_methylated", &R::both_methylated},
            {"both_unmethylated", &R::both_unmethylated},
            {"both_intermediate", &R::both_intermediate},
            {"too_little_data", &R::too_little_data},
            {"normal", &R::normal},
            {"abnormal", &R::abnormal},
            {"inconclusive", &R::inconclusive}};
  }
};

/// An abnormal verdict in plain words.
std::string describe_finding(const ImprintingRow& row);

/// The abnormal rows, without those that repeat an earlier one at the same place.
std::vector<ImprintingRow> findings_of(const std::vector<ImprintingRow>& rows);

}  // namespace ccsflow::bio
