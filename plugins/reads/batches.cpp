// From a row's Path to batches of one BAM.

#include "lib/base/text_file.hpp"
#include "lib/base/typed_text.hpp"
#include "lib/genome/reference.hpp"
#include "lib/stage/interfaces.hpp"
#include "reads/read_files.hpp"
#include "reads/read_identity.hpp"
#include "reads/stages.hpp"

namespace ccsflow::reads {
namespace {

using namespace bio;

void to_bam(const Context& context) {
  prepare_for_cram(context);
  const std::vector<fs::path> files = list_read_files(context.input("reads")).filled;
  if (files.empty()) reject(context.input("reads"), "it has no reads");
  BamWriter out(context.output("bam"), joint_header(files), BamWriter::Purpose::kIntermediate,
                context.threads());
  // Repeats are looked for here too, where the user's own files can still be named.
  ReadCensus census;
  std::uint64_t count = 0;
  for (std::size_t i = 0; i < files.size(); ++i) {
    for (BamReader in(files[i], context.threads()); const Record read = in.next();) {
      census.add(*read);
      out.write(*read);
      const double done = static_cast<double>(i) + in.fraction_read();
      context.progress(done / static_cast<double>(files.size()), ++count, "reads");
    }
  }
  census.expect_distinct(files);
  out.close();
}

void split(const Context& context) {
  const auto wanted = static_cast<std::int64_t>(context.number("megabytes") * (1U << 20U));
  BamReader reader(context.input("reads"), context.threads());
  const auto size = static_cast<std::int64_t>(fs::file_size(reader.path()));
  const std::int64_t batches = reader.has_offsets() ? (size + wanted / 2) / wanted : 1;

  ReadCensus census;
  std::vector<std::int64_t> starts;
  std::uint64_t count = 0;
  for (const Record read = new_record();;) {
    const std::int64_t offset = batches > 1 ? reader.offset() : 0;
    if (!reader.next(*read)) break;
    const std::int64_t begun = std::ssize(starts);
    if (begun < batches && offset >> kBlockShift >= size / batches * begun) {
      starts.push_back(offset);
    }
    census.add(*read);
    context.progress(reader.fraction_read(), ++count, "reads");
  }
  census.expect_distinct({reader.path()});
  census.save(context.output("census"));

  TextWriter table(context.output("batches"));
  table.write("batch\trange\n");
  if (count == 0 && reader.has_offsets()) {
    // A row may have no read on target. Stages refuse an empty file, but not an empty batch.
    table.print("1\t{0}-{0}\n", reader.offset());
    return table.close();
  }
  if (batches <= 1 || starts.empty()) {
    table.print("1\t{}\n", BamReader::kWholeFile);
    return table.close();
  }
  starts.push_back(size << kBlockShift);
  for (std::size_t i = 1; i < starts.size(); ++i) {
    table.print("{}\t{}-{}\n", i, starts[i - 1], starts[i]);
  }
  table.close();
}

void distinct(const Context& context) {
  const std::vector<fs::path> saved = context.inputs("census");
  const std::vector<std::string> names = lines_of(context.text("file_list"));
  if (names.size() != saved.size()) throw Refusal("--file_list must have a line for each census");
  expect_distinct_censuses(saved, names);
}

}  // namespace

Stage to_bam_stage() {
  return {.name = "to_bam",
          .help = "Write CRAM, FASTQ or a folder of files as one BAM, which can be read in batches",
          .inputs = {file("reads", kReadsHelp), kCramReferenceInput},
          .outputs = {{"bam", "converted.bam", "The same records"}},
          .run = to_bam};
}

Stage split_stage() {
  return {.name = "split",
          .help = "Divide a BAM into batches by offset, and refuse one that has a read twice",
          .inputs = {file("reads", "BAM")},
          .parameters = {number("megabytes", "1024", "The size of a batch", "0.01", "1e9")},
          .outputs = {{"batches", "batches.tsv", "A table with the columns batch and range"},
                      {"census", "reads.census", "A hash of each read, for reads.distinct"}},
          .run = split};
}

Stage distinct_stage() {
  return {.name = "distinct",
          .help = "Refuse files of one sample that have a read in common",
          .inputs = {files("census", "From reads.split, for each file")},
          .parameters = {text("file_list", nullptr, "What to call the files, one on each line")},
          .run = distinct};
}

}  // namespace ccsflow::reads
