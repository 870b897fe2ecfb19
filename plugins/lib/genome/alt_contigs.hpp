#pragma once

// ALT and patch contigs are other versions of stretches of the chromosomes. An aligner that is
// given both cannot place the reads of such a stretch, or moves them off the chromosome.

#include <set>

#include "lib/genome/reference.hpp"

namespace ccsflow::bio {

/// Knows the names that UCSC, Ensembl and the 1000 Genomes Project give them, and the descriptions
/// that NCBI does. `title` is a contig's name, or its whole FASTA title.
bool is_alt_contig(std::string_view title);

/// None if there is nothing else: a genome of only such contigs is meant to be aligned to.
std::set<std::string> alt_contigs(const Reference& reference);

/// The FASTA to align to: the reference's own, or a copy in the scratch folder without its ALT
/// contigs, unless the stage has the flag "keep_alt_contigs". Says so if it leaves any out.
fs::path alignment_target(const Context& context, const Reference& reference);

}  // namespace ccsflow::bio
