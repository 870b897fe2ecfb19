// Leaves out the reads and variants that are off target.
//
// A task's input files are hashed, which would be a pass over a whole BAM for the sake of one
// locus. So `fetch` takes only the index as an input, and the BAM as a path with its size and
// dates. A BAM that was touched is fetched again, and later steps run again only if they then get
// other reads.

#include <htslib/bgzf.h>
#include <sys/stat.h>

#include "lib/genome/targets.hpp"
#include "lib/hts/bam_index.hpp"
#include "lib/hts/vcf.hpp"
#include "targets/stages.hpp"

namespace ccsflow::targets {
namespace {

using namespace bio;

constexpr Output kSelectedOutput{"bam", "on_target.bam", "Every record that overlaps a target"};

/// No program can set the time of a status change, so new content always has a new stamp.
std::string stamp_of(const fs::path& file) {
  struct stat status {};
  if (::stat(file.c_str(), &status) != 0) reject(file, "{}", std::strerror(errno));
  return fmt::format("{} bytes, written {}.{:09}, changed {}.{:09}", status.st_size,
                     status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

void find_index(const Context& context) {
  const fs::path bam = context.input("reads");
  const BamIndex index = BamReader(bam).has_offsets() ? current_index(bam) : BamIndex();
  if (!index) context.note("it has no up-to-date index, so all of it is read to find the targets.");
  context.metric("index", index.path.string());
  context.metric("bam", bam.string());
  context.metric("stamp", stamp_of(bam));
}

Header selection_header(const BamReader& reader) {
  Header header(sam_hdr_dup(reader.header().get()));
  add_program(header, "targets.select", "only the reads on or near targets");
  return header;
}

void fetch(const Context& context) {
  const fs::path bam = context.text("bam");
  const auto expect_unchanged = [&] {
    if (const std::string stamp = context.text("stamp"); !stamp.empty() && stamp != stamp_of(bam)) {
      reject(bam, "it was changed during the run; run the command again");
    }
  };
  expect_unchanged();
  const Targets targets(context);
  const BamReader reader(bam);
  const HtsFile file(hts_open(bam.c_str(), "r"));
  BamIndex index{context.input("index")};
  index.index.reset(hts_idx_load2(bam.c_str(), index.path.c_str()));
  if (!file || !index) reject(index.path, "it cannot be read as the index of {}", bam.string());

  BamWriter out(context.output("bam"), selection_header(reader), BamWriter::Purpose::kIntermediate,
                context.threads());
  const Record read = new_record();
  std::uint64_t count = 0;
  const int contigs = sam_hdr_nref(reader.header().get());
  for (int contig = 0; contig < contigs; ++contig) {
    hts_pos_t written_to = 0;  // a read that starts before this came with an earlier span
    for (const Span& span : targets.on(sam_hdr_tid2name(reader.header().get(), contig)).spans()) {
      const IndexQuery query(sam_itr_queryi(index.get(), contig, span.start, span.end),
                             &hts_itr_destroy);
      if (!query) reject(index.path, "it is damaged");
      int status = 0;
      while ((status = sam_itr_next(file.get(), query.get(), read.get())) >= 0) {
        if (read->core.pos < written_to) continue;
        out.write(*read);
        context.progress(static_cast<double>(contig) / contigs, ++count, "reads");
      }
      if (status < -1 || file->fp.bgzf->errcode != 0) {
        reject(bam, "it is corrupt, or does not fit its index");
      }
      written_to = span.end;
    }
  }
  out.close();
  expect_unchanged();
  context.metric("records", count);
}

void select_reads(const Context& context) {
  const Targets targets(context);
  BamReader reader(context.input("reads"), context.threads());
  BamWriter out(
      context.output("bam"), selection_header(reader),
      context.flag("sorted") ? BamWriter::Purpose::kIndexed : BamWriter::Purpose::kIntermediate,
      context.threads());
  std::uint64_t seen = 0;
  std::uint64_t kept = 0;
  for (const Record read = new_record(); reader.next(*read);) {
    context.progress(reader.fraction_read(), ++seen, "reads");
    const char* contig = sam_hdr_tid2name(reader.header().get(), read->core.tid);
    if (!contig || !targets.on(contig).overlaps(read->core.pos, bam_endpos(read.get()))) continue;
    out.write(*read);
    ++kept;
  }
  out.close();
  context.metric("records", kept);
  context.metric("records off target", seen - kept);
}

/// Beyond the targets lie only the ends of the reads that were kept, and too few of them to give a
/// right genotype.
void select_variants(const Context& context) {
  const Targets targets(context);
  VcfReader in(context.input("vcf"));
  VcfWriter out(context.output("vcf"), in.header());
  while (in.next()) {
    if (targets.on(in.contig()).holds(in.record().pos)) out.write(in);
  }
  out.close();
}

}  // namespace

Stage find_index_stage() {
  return {.name = "find_index",
          .help = "Say whether a BAM has an up-to-date index, for targets.fetch",
          .inputs = {file("reads", "Aligned BAM or SAM")},
          .run = find_index};
}

Stage fetch_stage() {
  return {.name = "fetch",
          .help = "Take the reads on target from an indexed BAM, and read no others",
          .inputs = {file("index", "The BAM's index"), kTargetsInput},
          .parameters = {text("bam", nullptr, "The BAM's absolute path"),
                         text("stamp", "", "Its size and dates, from targets.find_index")},
          .outputs = {kSelectedOutput},
          .run = fetch};
}

Stage select_stage() {
  return {.name = "select",
          .help = "Take the reads on target from a BAM, by reading all of it",
          .inputs = {file("reads", "Aligned BAM"), kTargetsInput},
          .parameters = {flag("sorted", "It is sorted, and the result gets an index")},
          .outputs = {kSelectedOutput},
          .run = select_reads};
}

Stage variants_stage() {
  return {.name = "variants",
          .help = "Take the variants on target",
          .inputs = {file("vcf", "One sample's variants"), kTargetsInput},
          .outputs = {{"vcf", "on_target.vcf.gz", "With its index"}},
          .run = select_variants};
}

}  // namespace ccsflow::targets
