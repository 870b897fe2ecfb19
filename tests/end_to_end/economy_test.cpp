// Work and memory that must not grow with rows, batches or tags that nothing needs.

#include <malloc.h>

#include "lib/hts/sorted_reads.hpp"
#include "tests/support/diploid.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

class Economy : public Sandbox {
 protected:
  Economy() {
    person.write_fasta(path("ref.fa"));
    person.write_bam(path("reads.bam"), {.coverage = 4});
  }

  const Diploid person;
  const std::string options = "ccsmethphase --input sheet.csv --genome ref.fa --cf_mode count ";
};

TEST_F(Economy, KineticsReachThePublishedBamOnlyOnRequest) {
  ok(R"(samtools view -h reads.bam | sed '/^@/!s/$/\tfi:B:C,1\tfp:B:C,2\tri:B:C,3\trp:B:C,4\tfn:i:5/' |
        samtools view -b -o kinetics.bam)");
  write("sheet.csv", "Group_ID,Sample_ID,Type,Path\nG,S,hifi,kinetics.bam\n");
  const auto tags_after = [&](const std::string& more) {
    ok("ccsflow run " + options + "--outdir out --run_clair3 false " + more);
    return ok(
        "samtools view out/test/bam/*.bam | grep -oP '\\t\\K([fr][ipn]|ML):' | LC_ALL=C sort -u | "
        "xargs");
  };
  for (const std::string route : {"", "--realign"}) {
    EXPECT_EQ(tags_after(route), "ML: fn:\n");
    EXPECT_EQ(tags_after(route + " --keep_kinetics"), "ML: fi: fn: fp: ri: rp:\n");
  }
}

TEST_F(Economy, MoreRowsDoNotReadTheGenomeAgain) {
  constexpr int kGenomeBytes = 20'000'000;
  ok("samtools view -C -T ref.fa -o reads.cram reads.bam; rm ref.fa.fai");
  write("ref.fa", read("ref.fa") + ">pad\n" + std::string(kGenomeBytes, 'A') + "\n");
  write("own.vcf", person.vcf(Diploid::unphased));
  const auto bytes_read = [&](int samples) {
    std::string sheet = "Group_ID,Sample_ID,Type,Path,VCF\n";
    for (int i = 0; i < samples; ++i) {
      const std::string format = i % 2 == 0 ? "bam" : "cram";
      ok(fmt::format("cp reads.{1} {0}.{1}", i, format));
      sheet += fmt::format("G,S{0},hifi,{0}.{1},own.vcf\n", i, format);
    }
    write("sheet.csv", sheet);
    return std::stod(
        ok("ccsflow plan " + options + "> plan.txt 2>&1; awk '/^rchar/ { print $2 }' /proc/$$/io"));
  };
  const double with_two = bytes_read(2);
  EXPECT_GT(with_two, kGenomeBytes);
  EXPECT_LT(bytes_read(4) - with_two, kGenomeBytes);
}

TEST_F(Economy, TheBatchesOfAFileShareOneHeader) {
  std::string text = "@RG\tID:a\n";
  for (int contig = 0; contig < 5000; ++contig) text += fmt::format("@SQ\tSN:c{}\tLN:9\n", contig);
  bio::BamWriter(path("batch.bam"), bio::parse_header(text), bio::BamWriter::Purpose::kIndexed, 1)
      .close();
  const auto memory_for = [&](std::size_t batches) {
    const auto in_use = [] {
      return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd);
    };
    const double before = in_use();
    const bio::SortedReads reads(std::vector(batches, path("batch.bam")), 1);
    EXPECT_EQ(reads.contig_count(), 5000);
    return in_use() - before;
  };
  // A header takes 2 MB, and a reader's buffers a tenth of that.
  EXPECT_LT(memory_for(21) - memory_for(1), 20 * 400'000);
}

}  // namespace ccsflow::test
