#include "lib/annotation/annotation.hpp"

#include "tests/support/testing.hpp"

namespace ccsflow::test {

class GeneFiles : public Sandbox {
 protected:
  Strings genes_of(const std::string& text) {
    write("genes", text);
    Strings found;
    for (const bio::Gene& gene : bio::read_genes(path("genes"))) {
      found.push_back(fmt::format("{} {} {}", gene.name, gene.place(), gene.strand));
    }
    return found;
  }
};

TEST_F(GeneFiles, EveryFormatGivesTheSameGenes) {
  const auto same = ElementsAre("A,1 c:100-900 +", "B c:2000-3000 -");
  EXPECT_THAT(genes_of("#!genome-build x\r\n"
                       "c\tx\tgene\t101\t900\t.\t+\t.\tgene_id \"G1\"; gene_name \"A,1\";\r\n"
                       "c\tx\texon\t101\t200\t.\t+\t.\tgene_id \"G1\"; gene_name \"A,1\";\r\n"
                       "c\tx\tgene\t2001\t3000\t.\t-\t.\thavana_gene \"H\"; gene_id \"B\";\r\n"),
              same);
  EXPECT_THAT(genes_of("c\tx\texon\t101\t200\t.\t+\t.\tgene_id \"A,1\"; transcript_id \"T\";\n"
                       "c\tx\texon\t801\t900\t.\t+\t.\tgene_id \"A,1\"; transcript_id \"T\";\n"
                       "c\tx\texon\t2001\t3000\t.\t-\t.\tgene_id \"B\"; transcript_id \"U\";\n"),
              same);
  EXPECT_THAT(genes_of("##gff-version 3\nc\tx\tregion\t1\t9000\t.\t+\t.\tID=c\n"
                       "c\tx\tgene\t101\t900\t.\t+\t.\tID=gene:G1;Name=A%2C1\n"
                       "c\tx\tmRNA\t101\t900\t.\t+\t.\tID=T;Parent=gene:G1;Name=A-201\n"
                       "c\tx\tncRNA_gene\t2001\t3000\t.\t-\t.\tID=B\n##FASTA\n>c\nACGT\n"),
              same);
  EXPECT_THAT(genes_of("track name=x\nc\t100\t500\tA,1\t0\t+\t100\t500\t0\nc\t400\t900\tA,1\t0\t+\n"
                       "c\t2000\t3000\tB\t0\t-\n"),
              same);
  EXPECT_THAT(genes_of("Gene,Strand,Chrom,Start,End\n\"A,1\",+,c,100,900\nB,-,c,2000,3000\n"),
              same);
  bio::write_genes(path("again"), bio::read_genes(path("genes")));
  EXPECT_THAT(genes_of(read("again")), same);
  EXPECT_THAT(refusal_of([&] { genes_of("c\tx\tgene\t1\t9\t.\t+\t.\tID=A\nc\tx\tgene\t20\n"); }),
              HasSubstr("genes:2: expected GTF's or GFF3's nine columns"));
}

TEST_F(GeneFiles, ThePublishedGenesAreTheirStarts) {
  REQUIRE_DATA();
  const bio::Annotation annotation(
      bio::read_genes(data("assets/CollapsedGeneBounds.hg38.TSS500bp.bed")),
      bio::read_intervals(data("assets/cpgIslandExt.sorted.hg38.tsv")));
  const bio::Gene gene = annotation.genes_named("mlh1").at(0);
  EXPECT_EQ(gene.place(), "chr3:36993776-36993777");
  EXPECT_THAT(annotation.label(gene.promoter()).island, HasSubstr("chr3:36992"));
}

TEST(Annotation, NamesTheNearestGeneAndTheIslandThatOverlapsMost) {
  const bio::Annotation annotation(
      {{{"chr1", 1000, 9000, "long"}, '+'}, {{"chr1", 4000, 5000, "inner"}, '-'}},
      {{"chr1", 4800, 4950}, {"chr1", 4960, 5600}});
  const auto inside = annotation.label({"1", 4900, 5100});
  EXPECT_EQ(inside.gene, "inner");
  EXPECT_EQ(inside.gene_distance, 0);
  EXPECT_EQ(inside.island, "chr1:4960-5600");
  const auto beyond = annotation.label({"chr1", 9500, 9600});
  EXPECT_EQ(beyond.gene, "long");
  EXPECT_EQ(beyond.gene_distance, 501);
  EXPECT_EQ(beyond.island, ".");
  EXPECT_FALSE(annotation.label({"chr2", 0, 10}).gene_distance);
  EXPECT_EQ(annotation.genes_in({"chr1", 0, 4001}).at(1).promoter().place(), "chr1:4500-6000");
}

TEST_F(GeneFiles, AnAbsentAssetIsLeftOutWithANote) {
  // The index says that this is GRCh38, and fits the sparse file.
  ok("printf '>chr1\\nACGT' > g.fa; truncate -s 248956424 g.fa; printf 'ACGT\\n' >> g.fa;"
     "printf 'chr1\\t248956422\\t6\\t248956422\\t248956423\\n' > g.fa.fai");
  write("flow.toml", R"(
    [params]
    genome = { type = "file", default = "g.fa" }
    dsname = { default = "test" }
    run_align = { default = "true" }
    run_call_freq = { default = "true" }
    [parts.annotation]
    from = "annotation"
    [steps.say]
    out.text = "text"
    run = "echo {run.notes} > {out.text}"
    publish.text = "text")");
  EXPECT_THAT(ok("CCSFLOW_ASSETS=none ccsflow run flow.toml"),
              HasSubstr("ccsflow assets fetch genes_grch38"));
  EXPECT_THAT(read("flow_results/text"), HasSubstr("This run leaves out CpG islands"));
  REQUIRE_DATA();
  EXPECT_THAT(ok("ccsflow run flow.toml"), Not(HasSubstr("leaves out")));
  EXPECT_THAT(ran(), UnorderedElementsAre("genes", "say"));
}

TEST_F(GeneFiles, AParameterTakesSeveralFiles) {
  write("a", "1\n");
  write("b c", "2\n");
  write("params.json", R"({"lists": ["b c", "a"]})");
  write("flow.toml", R"(
    [params]
    lists = { type = "files" }
    [steps.join]
    in.lists = "{params.lists}"
    out.text = "text"
    run = "cat {in.lists} {params.lists} > {out.text}"
    publish.text = "text")");
  ok("ccsflow run flow.toml --lists a --lists 'b c' --lists a");
  EXPECT_EQ(read("flow_results/text"), "1\n2\n1\n2\n");
  ok("echo 3 > a; ccsflow run flow.toml -params-file params.json");
  EXPECT_EQ(read("flow_results/text"), "2\n3\n2\n3\n");
}

}  // namespace ccsflow::test
