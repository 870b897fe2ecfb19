#pragma once

#include "lib/base/error.hpp"
#include "lib/hts/haplotype_tags.hpp"

namespace ccsflow::bio {

/// How many of a sample's aligned reads are on a haplotype.
struct TagCounts {
  std::uint64_t reads = 0;
  std::uint64_t tagged = 0;
  std::uint64_t on_other_haplotypes = 0;

  void add(const bam1_t& read) {
    if (!is_evidence(read) || !is_primary(read)) return;
    const HaplotypeTags tags = haplotype_tags(read);
    ++reads;
    tagged += tags.haplotype != 0 ? 1 : 0;
    on_other_haplotypes += tags.other_haplotype ? 1 : 0;
  }

  TagCounts& operator+=(const TagCounts& other) {
    reads += other.reads;
    tagged += other.tagged;
    on_other_haplotypes += other.on_other_haplotypes;
    return *this;
  }

  /// Long reads of an outbred diploid are mostly tagged.
  bool are_few() const { return 2 * tagged < reads; }

  /// For a stage that has tagged a whole sample.
  void note_if_few(const Context& context, bool has_phased_sites) const {
    if (!are_few()) return;
    context.note(fmt::format(
        "{} of {} aligned reads could be tagged with a haplotype, so the results for each "
        "haplotype are {}. {}",
        tagged == 0 ? "none" : fmt::format("only {}", tagged), reads,
        tagged == 0 ? "empty" : "thin",
        has_phased_sites ? "The others cover no phased heterozygous SNV, fit both haplotypes, or "
                           "have a mapping quality under 20."
                         : "No heterozygous SNV is phased."));
  }
};

}  // namespace ccsflow::bio
