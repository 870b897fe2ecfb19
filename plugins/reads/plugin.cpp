// Preparing reads and the reference for the other stages.

#include "lib/base/text_file.hpp"
#include "lib/genome/genome_files.hpp"
#include "lib/genome/reference.hpp"
#include "lib/stage/interfaces.hpp"
#include "reads/stages.hpp"

namespace ccsflow::reads {
namespace {

using namespace bio;

void split(const Context& context) {
  const auto wanted = static_cast<std::int64_t>(context.number("megabytes") * (1U << 20U));
  BamReader reader(context.input("reads"), context.threads());
  const auto size = static_cast<std::int64_t>(fs::file_size(reader.path()));
  const std::int64_t batches = reader.has_offsets() ? (size + wanted / 2) / wanted : 1;

  TextWriter table(context.output("batches"));
  table.write("batch\trange\n");
  if (batches <= 1) {
    table.print("1\t{}\n", BamReader::kWholeFile);
    return table.close();
  }
  std::int64_t number = 0;
  std::int64_t first = reader.offset();
  std::int64_t boundary = 0;
  std::uint64_t count = 0;
  for (const Record read = new_record(); reader.next(*read);) {
    // A batch ends only once a read is known to follow, so none is empty.
    if (boundary != 0) {
      table.print("{}\t{}-{}\n", ++number, std::exchange(first, boundary), boundary);
    }
    boundary =
        reader.offset() >> kBlockShift >= size / batches * (number + 1) && number + 1 < batches
            ? reader.offset()
            : 0;
    context.progress(reader.fraction_read(), ++count, "reads");
  }
  table.print("{}\t{}-{}\n", ++number, first, size << kBlockShift);
  table.close();
}

void merge(const Context& context) {
  SortedReads reads(context.inputs("reads"), context.threads());
  BamWriter out(context.output("bam"), reads.header(), BamWriter::Purpose::kResult,
                context.threads());
  while (const Record read = reads.next()) {
    out.write(*read);
    reads.report_progress(context);
  }
  out.close();
}

void to_bam(const Context& context) {
  prepare_for_cram(context);
  BamReader in(context.input("reads"));
  BamWriter out(context.output("bam"), Header(sam_hdr_dup(in.header().get())),
                BamWriter::Purpose::kIntermediate, context.threads());
  while (const Record read = in.next()) out.write(*read);
  out.close();
}

void prepare_reference(const Context& context) {
  write_plain_fasta(genome_files(context.input("reference"), context.scratch()),
                    context.output("fasta"));
}

}  // namespace

CCSFLOW_PLUGIN(
    "Preparing reads, variants and the reference",
    Stage{.name = "split",
          .help = "Divide a BAM into batches by offset, without copying it",
          .inputs = {file("reads", "BAM")},
          .parameters = {number("megabytes", "1024", "The size of a batch", "0.01", "1e9")},
          .outputs = {{"batches", "batches.tsv", "A table with the columns batch and range"}},
          .run = split},
    check_reference_stage(), inspect_stage(), route_stage(), adopt_stage(), import_vcf_stage(),
    Stage{.name = "to_bam",
          .help = "Convert CRAM to BAM, which can be read in batches",
          .inputs = {file("reads", "CRAM"), kCramReferenceInput},
          .outputs = {{"bam", "converted.bam", "The same records"}},
          .run = to_bam},
    Stage{.name = "merge",
          .help = "Merge sorted BAMs into one, with an index",
          .inputs = {files("reads", "Sorted BAM")},
          .outputs = {{"bam", "merged.bam", "Sorted and indexed"}},
          .run = merge},
    Stage{.name = "reference",
          .help = "Write a reference as plain, upper-case, indexed FASTA",
          .inputs = {file("reference",
                          "FASTA, which may be gzipped, or a folder or tar archive of them")},
          .outputs = {{"fasta", "reference.fa", "With its .fai"}},
          .run = prepare_reference})

}  // namespace ccsflow::reads
