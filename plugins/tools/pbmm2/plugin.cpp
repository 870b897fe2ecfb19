#include "lib/genome/alt_contigs.hpp"
#include "lib/hts/bam_sorter.hpp"
#include "lib/stage/interfaces.hpp"
#include "lib/stage/sample_reads.hpp"
#include "lib/stage/tool_files.hpp"

namespace ccsflow::pbmm2 {
namespace {

using namespace bio;

constexpr const char* kTool = "pbmm2";

void run(const Context& context, const char* command, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(),
                   {command, "--preset", "CCS", "-j", std::to_string(context.threads())});
  context.run_tool(kTool, arguments);
}

fs::path staged_target(const Context& context, const Reference& reference) {
  const fs::path target = alignment_target(context, reference);
  return target == reference.indexed_path() ? staged_reference(context, reference) : target;
}

void build_index(const Context& context) {
  const Reference reference(context.input("reference"), context.scratch());
  run(context, "index", {staged_target(context, reference), context.output("index")});
}

/// pbmm2 aborts unless each read group says what kind of reads it has, and its library throws on an
/// instrument or a codec that is newer than it is. So it is told no more than it needs. The result
/// gets the reads' own groups back.
Header pacbio_header(const SampleReads& reads) {
  std::string text = "@HD\tVN:1.6\tSO:unknown\tpb:5.0.0\n";
  for (const std::string& line : header_lines(parse_header(reads.header_text()), "@RG")) {
    text += "@RG\tID:" + header_field(line, "ID") + "\tPL:PACBIO\tDS:READTYPE=CCS";
    for (const std::string tag : {"PU", "SM"}) {
      const std::string value = header_field(line, tag);
      if (!value.empty()) text += "\t" + tag + ":" + value;
    }
    text += "\n";
  }
  return parse_header(text);
}

void align(const Context& context) {
  const Reference reference(context.input("reference"), context.scratch());
  SampleReads reads(context);
  const fs::path question = context.scratch() / "reads.bam";
  const fs::path answer = context.scratch() / "aligned.bam";
  Census sent;
  BamWriter out(question, pacbio_header(reads), BamWriter::Purpose::kIntermediate,
                context.threads());
  while (const Record read = reads.next_unaligned()) {
    sent.add(*read);
    out.write(*read);
  }
  out.close();

  const auto index = context.optional_input("index");
  const fs::path target =
      index ? context.scratch() / "genome.mmi" : staged_target(context, reference);
  if (index) fs::create_symlink(fs::canonical(*index), target);
  run(context, "align", {"--unmapped", target, question, answer});
  fs::remove(question);

  // Sorted here, because pbmm2's own order of ties varies and its header holds paths.
  const Header header = aligned_header(reference, reads, "pbmm2.align", "pbmm2 align --preset CCS");
  BamSorter sorter(Header(sam_hdr_dup(header.get())), context.scratch(), kSortMemory,
                   context.threads());
  Census returned;
  from_tool(kTool, answer, [&] {
    BamReader aligned(answer, context.threads());
    while (Record read = aligned.next()) {
      move_to_header(*read, aligned, header);
      returned.add(*read);
      sorter.add(std::move(read));
    }
  });
  returned.expect_same(sent, kTool);
  sorter.finish(context.output("bam"));
  context.metric("reads", sent.primary);
  reads.skipped().save(context, "Alignment");
}

}  // namespace

CCSFLOW_PLUGIN("Alignment with PacBio's pbmm2",
               index_stage("Index a reference", kTool, build_index),
               for_sample_reads(with_methods(align_stage("Align and sort reads", kTool, align),
                                             "Reads were aligned with pbmm2 {pbmm2}.")))

}  // namespace ccsflow::pbmm2
