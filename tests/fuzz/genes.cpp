#include "lib/annotation/annotation.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace ccsflow::fuzz {

std::vector<std::string> seeds() {
  return {
      "c\tx\texon\t11\t90\t.\t+\t.\tgene_id \"G1\"; gene_name \"ABC\";\n",
      "##gff-version 3\nc\tx\tgene\t11\t90\t.\t-\t.\tID=gene:G1;Name=A%2CB\n##FASTA\n",
      "#chr\tstart\tend\tname\tscore\tstrand\tEnsembl_ID\tgene_type\nc\t0\t500\tA\t0\t-\tE\tt\n"};
}

void parse(std::string_view bytes) {
  const bio::Annotation annotation(bio::read_genes(file_holding(bytes)), {});
  for (const bio::Gene& gene : annotation.genes()) annotation.label(gene.promoter());
}

}  // namespace ccsflow::fuzz
