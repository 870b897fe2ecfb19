#pragma once

// What a parent has at the sites where the child has SNVs.

#include "lib/genome/reference.hpp"

namespace ccsflow::imprinting {

/// Which of a site's two bases a parent carries. Neither means that the genotype is not known.
using Carries = std::array<bool, 2>;

struct ChildSite {
  hts_pos_t position;
  /// Those of haplotypes 1 and 2; at a homozygous site, the child's base and the reference's.
  std::array<char, 2> bases;
  std::optional<std::int64_t> phase_set;  ///< nothing at a homozygous site
  std::array<Carries, 2> parents{};
};

using ChildSites = std::map<std::string, std::vector<ChildSite>>;

std::vector<std::string> vcf_samples(const bio::fs::path& vcf);
/// The phased heterozygous and the homozygous SNVs.
ChildSites read_child_sites(const bio::fs::path& vcf);

/// Only genotypes that are written count: a site that a VCF lacks may just not be covered.
void genotype_from_vcf(ChildSites& sites, std::size_t role, const bio::fs::path& vcf,
                       const std::string& sample);
void genotype_from_reads(ChildSites& sites, std::size_t role, const bio::fs::path& bam,
                         const bio::Reference& reference, const Context& context);

}  // namespace ccsflow::imprinting
