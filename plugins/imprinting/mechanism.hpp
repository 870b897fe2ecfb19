#pragma once

// What depth and genotypes say of how an interval came to have one parent's pattern.
//
//                  depth   heterozygous SNVs   a parent's bases
//   deletion       half    none                missing
//   isodisomy      full    none                missing
//   heterodisomy   full    some                missing
//   defect         full    some, as a rule     present

#include "lib/genome/targets.hpp"
#include "lib/hts/vcf.hpp"
#include "lib/mods/depth.hpp"
#include "lib/tables/imprinting_tables.hpp"
#include "lib/tables/origin_tables.hpp"

namespace ccsflow::imprinting {

class CopyEvidence {
 public:
  /// From a stage's "vcf", "mendel", "targets", "flanked" and "sample", all of which may be
  /// missing.
  CopyEvidence(const Context& context, const bio::CallStore& store);

  /// Fills in depth, heterozygosity and Mendelian errors around the row's interval.
  void measure(bio::ImprintingRow& row) const;
  /// Whether a measured row has half the depth, and nothing to show a second copy.
  static bool shows_one_copy(const bio::ImprintingRow& row);
  /// Names the mechanism of a measured row that has a full gain or loss.
  void explain(bio::ImprintingRow& row) const;

 private:
  bio::Depth depth_to_compare(const bio::StoredContig& contig) const;
  void count_mendel_errors(bio::ImprintingRow& row, const std::string& contig) const;

  const bio::CallStore& store_;
  bio::Targets targets_;
  bio::Targets genotyped_;  ///< where SNVs were looked for
  bio::Depth sample_depth_;
  std::optional<std::map<std::string, std::vector<bio::HetSite>>> het_sites_;
  std::map<std::string, std::vector<bio::MendelRow>> mendel_;
};

}  // namespace ccsflow::imprinting
