#include "lib/phasing/genotype_census.hpp"

namespace ccsflow::bio {
namespace {

std::string_view obstacle(const VcfReader& vcf) {
  const auto genotype = vcf.genotype();
  if (vcf.integers("GT").size() > 2) return "polyploid";
  if (!genotype) return "haploid or without a genotype";
  if (bcf_gt_allele((*genotype)[0]) == bcf_gt_allele((*genotype)[1])) return "homozygous";
  return vcf.passed() ? "other than SNVs" : "filtered out";
}

}  // namespace

void GenotypeCensus::add(const VcfReader& vcf) {
  ++records_;
  ++(vcf.het_site() ? usable_ : unusable_[obstacle(vcf)]);
}

std::string GenotypeCensus::describe() const {
  if (records_ == 0) return "there are no variants at all";
  std::string text = fmt::format("of {} variants", records_);
  for (const auto& [reason, count] : unusable_) text += fmt::format(", {} are {}", count, reason);
  return text;
}

}  // namespace ccsflow::bio
