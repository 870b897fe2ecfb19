#include <algorithm>

#include "lib/genome/aligned_sample.hpp"
#include "phase/solver.hpp"
#include "phase/stages.hpp"

namespace ccsflow::phase {
namespace {

using namespace bio;
using Sites = std::map<std::string, std::vector<HetSite>>;

/// Puts each phased site's bases in haplotype order and gives it its set.
void phase_sites(const Context& context, const Reference& reference, SortedReads& reads,
                 Sites& sites) {
  for (int contig = 0; (contig = reads.next_contig()) >= 0;) {
    std::vector<HetSite>& here = sites[reads.contig_name(contig)];
    const std::string bases = here.empty() ? "" : reference.bases(reads.contig_name(contig));
    std::vector<Fragment> fragments;
    while (Record read = reads.next_on(contig)) {
      reads.report_progress(context);
      if (!is_well_placed(*read)) continue;
      Fragment fragment = fragment_of(AlignedRead(std::move(read)), bases, here);
      if (fragment.size() > 1) fragments.push_back(std::move(fragment));
    }
    const std::vector<SitePhase> phases = solve(here.size(), fragments);
    for (std::size_t i = 0; i < here.size(); ++i) {
      if (!phases[i].phased) continue;
      here[i].phase_set = here[phases[i].block].position + 1;
      if (phases[i].swapped) std::swap(here[i].bases[0], here[i].bases[1]);
    }
  }
}

}  // namespace

void phase_variants(const Context& context) {
  Sites sites = read_het_sites(context.input("vcf"));
  for (auto& [contig, list] : sites) {
    for (HetSite& site : list) site.phase_set.reset();
  }
  auto [reference, reads] = AlignedSample(context, context.text("shard"));
  phase_sites(context, reference, reads, sites);

  VcfReader in(context.input("vcf"));
  bcf_hdr_append(in.header(), kPhaseSetLine);
  check_write(bcf_hdr_sync(in.header()) == 0, context.output("vcf"));
  VcfWriter out(context.output("vcf"), in.header());
  std::uint64_t heterozygous = 0;
  std::uint64_t phased = 0;
  std::uint64_t blocks = 0;
  while (in.next()) {
    if (!reads.in_shard(in.contig())) continue;
    const auto own = in.het_site();
    std::optional<std::int32_t> set;
    if (auto genotype = in.genotype()) {
      // Any earlier phasing is dropped: its haplotype 1 is not ours.
      for (std::int32_t& allele : *genotype) allele = bcf_gt_unphased(bcf_gt_allele(allele));
      const HetSite* site = own ? &*std::ranges::lower_bound(sites[in.contig()], own->position, {},
                                                             &HetSite::position)
                                : nullptr;
      if (site && site->phase_set && std::ranges::is_permutation(site->bases, own->bases)) {
        if (site->bases != own->bases) std::swap((*genotype)[0], (*genotype)[1]);
        (*genotype)[1] = bcf_gt_phased(bcf_gt_allele((*genotype)[1]));
        set = static_cast<std::int32_t>(*site->phase_set);
      }
      bcf_update_genotypes(in.header(), &in.record(), genotype->data(), 2);
    }
    bcf_update_format_int32(in.header(), &in.record(), "PS", set ? &*set : nullptr, set ? 1 : 0);
    out.write(in.record());
    heterozygous += own ? 1 : 0;
    phased += set ? 1 : 0;
    blocks += set == in.record().pos + 1 ? 1 : 0;
  }
  out.close();
  context.metric("heterozygous SNVs", heterozygous);
  context.metric("phased SNVs", phased);
  context.metric("phase sets", blocks);
}

}  // namespace ccsflow::phase
