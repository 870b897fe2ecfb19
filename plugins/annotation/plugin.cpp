#include "lib/annotation/annotation.hpp"
#include "lib/base/text_file.hpp"
#include "lib/genome/assembly.hpp"
#include "lib/stage/interfaces.hpp"

namespace ccsflow::annotation {
namespace {

using namespace bio;

/// A whole GTF takes seconds to read, so the rest is read only if its first genes are elsewhere.
void expect_genes_on_genome(const fs::path& file, const Context& context) {
  constexpr std::size_t kFirstGenes = 500;
  const std::vector<Gene> first = read_genes(file, kFirstGenes);
  if (first.empty()) reject(file, "it holds no genes");
  try {
    expect_on_genome({first.begin(), first.end()}, file, context);
  } catch (const Refusal&) {
    const std::vector<Gene> all = read_genes(file);
    expect_on_genome({all.begin(), all.end()}, file, context);
  }
}

void choose(const Context& context) {
  const auto genes = context.optional_input(kGenesInput.name);
  const auto islands = context.optional_input(kIslandsInput.name);
  if (genes) expect_genes_on_genome(*genes, context);
  if (islands) expect_on_genome(read_intervals(*islands), *islands, context);
  const bool published = !(genes && islands) && assembly_of(context) == kGrch38;
  context.metric("genes", genes.value_or(published ? "asset:genes_grch38" : "").string());
  context.metric("islands", islands.value_or(published ? "asset:islands_grch38" : "").string());
}

void condense(const Context& context) {
  const std::vector<Gene> genes = read_genes(context.input("genes"));
  context.metric("genes", genes.size());
  write_genes(context.output("genes"), genes);
}

}  // namespace

CCSFLOW_PLUGIN("The genes and CpG islands of a run",
               Stage{.name = "choose",
                     .help = "Check genes and islands against a genome, or pick the published ones",
                     .inputs = {kReferenceInput, kGenesInput, kIslandsInput},
                     .run = choose},
               Stage{.name = "genes",
                     .help = "Condense a file of genes to one line for each",
                     .inputs = {file("genes", "GTF, GFF3 or BED")},
                     .outputs = {{"genes", "genes.bed", "Each gene's span, name and strand"}},
                     .run = condense})

}  // namespace ccsflow::annotation
