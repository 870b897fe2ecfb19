#pragma once

#include "lib/tables/typed_table.hpp"

namespace ccsflow::bio {

/// A sample's sex chromosomes. Ratios are to the autosomes.
struct SexRow {
  std::string sex{};        ///< "female", "male" or "unknown"
  std::string karyotype{};  ///< such as "XX", "XY" or "XXY"; "." if it is unknown
  double x_depth_ratio = NAN;
  double y_depth_ratio = NAN;     ///< over all of Y, much of which takes no reads
  double x_heterozygosity = NAN;  ///< SNVs in a kilobase, outside the pseudoautosomal regions
  std::string pedigree_sex{};

  bool contradicts_pedigree() const {
    return sex != "unknown" && pedigree_sex != "." && sex != pedigree_sex;
  }
  std::string describe_conflict() const {
    return fmt::format(
        "A conflict of sex: the reads are those of a {} ({}), and the pedigree says {}. Samples "
        "may have been swapped.",
        sex, karyotype, pedigree_sex);
  }

  static Columns<SexRow> columns() {
    using R = SexRow;
    return {{"sex", &R::sex},
            {"karyotype", &R::karyotype},
            {"x_depth_ratio", &R::x_depth_ratio, "{:.3f}"},
            {"y_depth_ratio", &R::y_depth_ratio, "{:.3f}"},
            {"x_heterozygosity", &R::x_heterozygosity, "{:.3f}"},
            {"pedigree_sex", &R::pedigree_sex}};
  }
};

/// How unevenly the two X chromosomes are inactivated.
struct SkewRow {
  double skew = NAN;  ///< the larger share of the cells, from 0.5 to 1
  double skew_low = NAN;
  double skew_high = NAN;
  std::int64_t islands = 0;  ///< the informative ones
  std::int64_t phase_sets = 0;
  std::int64_t molecules = 0;
  std::string comment{};

  static Columns<SkewRow> columns() {
    using R = SkewRow;
    return {{"skew", &R::skew, "{:.3f}"},
            {"skew_low", &R::skew_low, "{:.3f}"},
            {"skew_high", &R::skew_high, "{:.3f}"},
            {"islands", &R::islands},
            {"phase_sets", &R::phase_sets},
            {"molecules", &R::molecules},
            {"comment", &R::comment}};
  }
};

}  // namespace ccsflow::bio
