// Says why the variants that were called for a sample will phase little or nothing.

#include "genotypes/stages.hpp"
#include "lib/phasing/allele_balance.hpp"
#include "lib/phasing/genotype_census.hpp"

namespace ccsflow::genotypes {
namespace {

using namespace bio;

/// A paralogue's reads put hundreds of imbalanced calls in one spot, so imbalance is measured in
/// stretches of the genome and not in sites.
class ImbalanceByStretch {
 public:
  void add(const VcfReader& vcf) {
    constexpr hts_pos_t kStretchLength = 10'000;
    const auto genotype = vcf.genotype();
    const std::vector<std::int32_t> depths = vcf.integers("AD");
    if (!genotype || depths.size() != vcf.record().n_allele) return;
    const auto first = static_cast<std::size_t>(bcf_gt_allele((*genotype)[0]));
    const auto second = static_cast<std::size_t>(bcf_gt_allele((*genotype)[1]));
    const auto [rarer, commoner] = std::minmax(depths[first], depths[second]);
    if (first == second || rarer < 0 || !bcf_is_snp(&vcf.record())) return;
    if (!vcf.passed() && !vcf.has_filter("Imbalance")) return;
    Stretch& stretch = stretches_[{vcf.record().rid, vcf.record().pos / kStretchLength}];
    const bool imbalanced = !vcf.passed() || is_too_rare(rarer, rarer + commoner);
    ++(imbalanced ? stretch.imbalanced : stretch.balanced);
  }

  void note_if_widespread(const Context& context) const {
    constexpr double kMinStretches = 3;
    const auto imbalanced = std::ranges::count_if(stretches_, [](const auto& entry) {
      return entry.second.imbalanced > std::max(1, entry.second.balanced);
    });
    if (static_cast<double>(imbalanced) <
        std::max(kMinStretches, kWidespreadShare * static_cast<double>(stretches_.size()))) {
      return;
    }
    context.note(fmt::format(
        "widespread allelic imbalance: in {} of the {} stretches of 10 kb that have heterozygous "
        "SNVs, most have one allele in too few reads for a diploid genome. That fits a tumour's "
        "loss of heterozygosity, or DNA of a second person. Results for each haplotype are thin or "
        "empty there; for a tumour, give the VCF of the same person's normal tissue.",
        imbalanced, stretches_.size()));
  }

 private:
  struct Stretch {
    int balanced = 0;
    int imbalanced = 0;
  };

  std::map<std::pair<int, hts_pos_t>, Stretch> stretches_;
};

void review(const Context& context) {
  GenotypeCensus census;
  ImbalanceByStretch imbalance;
  for (VcfReader vcf(context.input("vcf")); vcf.next();) {
    census.add(vcf);
    imbalance.add(vcf);
  }
  imbalance.note_if_widespread(context);
  if (!census.has_usable_site()) {
    context.note(fmt::format(
        "no usable heterozygous SNV was called, so no read can be given a haplotype: {}. The "
        "sample may be inbred or haploid, or its coverage too low.",
        census.describe()));
  }
}

}  // namespace

Stage review_stage() {
  return {
      .name = "review",
      .help = "Say if a sample's calls have no heterozygous SNV, or widespread allelic imbalance",
      .inputs = {file("vcf", "All the variants that were called for it")},
      .run = review};
}

}  // namespace ccsflow::genotypes
