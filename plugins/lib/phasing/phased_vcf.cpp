#include "lib/phasing/phased_vcf.hpp"

#include <algorithm>

namespace ccsflow::bio {
namespace {

const HetSite* find_phased(const HetSites& sites, const std::string& contig, const HetSite& own) {
  const auto here = sites.find(contig);
  if (here == sites.end()) return nullptr;
  const auto site = std::ranges::lower_bound(here->second, own.position, {}, &HetSite::position);
  const bool found = site != here->second.end() && site->position == own.position &&
                     site->phase_set && std::ranges::is_permutation(site->bases, own.bases);
  return found ? &*site : nullptr;
}

}  // namespace

std::optional<std::int64_t> write_phased(const VcfReader& in, const HetSites& sites,
                                         VcfWriter& out) {
  const auto own = in.het_site();
  const HetSite* phased = own ? find_phased(sites, in.contig(), *own) : nullptr;
  if (auto genotype = in.genotype()) {
    // Any other phasing is dropped: its haplotype 1 need not be that of `sites`.
    for (std::int32_t& allele : *genotype) allele = bcf_gt_unphased(bcf_gt_allele(allele));
    if (phased) {
      if (phased->bases != own->bases) std::swap((*genotype)[0], (*genotype)[1]);
      (*genotype)[1] = bcf_gt_phased(bcf_gt_allele((*genotype)[1]));
    }
    bcf_update_genotypes(in.header(), &in.record(), genotype->data(), 2);
  }
  const auto set = phased ? phased->phase_set : std::nullopt;
  out.write(in, set);
  return set;
}

}  // namespace ccsflow::bio
