#pragma once

#include "lib/tables/typed_table.hpp"

namespace ccsflow::bio {

/// How many SNVs of a child's phase set say that its haplotype 1 is from each parent.
struct VoteRow {
  std::string sample{};
  std::string chrom{};
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::int64_t phase_set = 0;
  std::int64_t hp1_paternal = 0;
  std::int64_t hp1_maternal = 0;

  static Columns<VoteRow> columns() {
    using R = VoteRow;
    return {{"sample", &R::sample},
            {"chrom", &R::chrom},
            {"start", &R::start},
            {"end", &R::end},
            {"phase_set", &R::phase_set},
            {"hp1_paternal", &R::hp1_paternal},
            {"hp1_maternal", &R::hp1_maternal}};
  }
};

/// A child's homozygous SNVs in one stretch, and at how many each parent lacks the child's base.
struct MendelRow {
  std::string sample{};
  std::string chrom{};
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::int64_t father_sites = 0;
  std::int64_t father_errors = 0;
  std::int64_t mother_sites = 0;
  std::int64_t mother_errors = 0;

  static Columns<MendelRow> columns() {
    using R = MendelRow;
    return {{"sample", &R::sample},
            {"chrom", &R::chrom},
            {"start", &R::start},
            {"end", &R::end},
            {"father_sites", &R::father_sites},
            {"father_errors", &R::father_errors},
            {"mother_sites", &R::mother_sites},
            {"mother_errors", &R::mother_errors}};
  }
};

/// The parent of each haplotype of a phase set, and the votes behind that.
struct OriginRow {
  std::string chrom{};
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::int64_t phase_set = 0;
  std::string hp1{};  ///< "paternal", "maternal" or "."
  std::string hp2{};
  double confidence = NAN;
  std::string basis{};
  std::int64_t snvs_hp1_paternal = 0;
  std::int64_t snvs_hp1_maternal = 0;
  std::int64_t intervals_hp1_paternal = 0;
  std::int64_t intervals_hp1_maternal = 0;
  std::string imprinting_agrees{};

  static Columns<OriginRow> columns() {
    using R = OriginRow;
    return {{"chrom", &R::chrom},
            {"start", &R::start},
            {"end", &R::end},
            {"phase_set", &R::phase_set},
            {"hp1", &R::hp1},
            {"hp2", &R::hp2},
            {"confidence", &R::confidence, "{:.3f}"},
            {"basis", &R::basis},
            {"snvs_hp1_paternal", &R::snvs_hp1_paternal},
            {"snvs_hp1_maternal", &R::snvs_hp1_maternal},
            {"intervals_hp1_paternal", &R::intervals_hp1_paternal},
            {"intervals_hp1_maternal", &R::intervals_hp1_maternal},
            {"imprinting_agrees", &R::imprinting_agrees}};
  }
};

}  // namespace ccsflow::bio
