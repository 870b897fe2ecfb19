#include <cmath>

#include "ccsflow/plugin.hpp"
#include "lib/base/text_file.hpp"
#include "lib/stage/tool_files.hpp"

namespace ccsflow::pbccs {
namespace {

using namespace bio;

/// The tools look for the index beside the reads, whose folder may be read-only.
fs::path staged_subreads(const Context& context) {
  const fs::path bam = context.input("reads");
  if (!holds_subreads(BamReader(bam).header())) reject(bam, "it holds no subreads");
  fs::path staged = context.scratch() / "movie.subreads.bam";
  fs::create_symlink(fs::canonical(bam), staged);
  return staged;
}

void split(const Context& context) {
  const fs::path bam = staged_subreads(context);
  const fs::path index = bam.string() + ".pbi";
  context.run_tool("pbindex", {bam});
  from_tool("pbindex", index, [&] { fs::rename(index, context.output("index")); });
  const auto chunks = std::max(1L, std::lround(static_cast<double>(fs::file_size(bam)) /
                                               (context.number("megabytes") * (1U << 20U))));
  TextWriter table(context.output("chunks"));
  table.write("chunk\n");
  for (long chunk = 1; chunk <= chunks; ++chunk) table.print("{}/{}\n", chunk, chunks);
  table.close();
}

void ccs(const Context& context) {
  const fs::path bam = staged_subreads(context);
  const fs::path answer = context.scratch() / "hifi.bam";
  std::vector<std::string> arguments = {"--hifi-kinetics", "--log-level", "INFO", "--num-threads",
                                        std::to_string(context.threads())};
  if (context.text("chunk") != "1/1") {
    if (!context.optional_input("index")) throw Refusal("--chunk needs --index");
    fs::create_symlink(fs::canonical(context.input("index")), bam.string() + ".pbi");
    arguments.insert(arguments.end(), {"--chunk", context.text("chunk")});
  }
  arguments.insert(arguments.end(), {bam, answer});
  context.run_tool("pbccs", arguments);

  std::uint64_t count = 0;
  from_tool("ccs", answer, [&] {
    BamReader reads(answer, context.threads());
    Header header(sam_hdr_dup(reads.header().get()));
    sam_hdr_remove_lines(header.get(), "PG", nullptr, nullptr);
    add_program(header, "pbccs.ccs", "ccs --hifi-kinetics");
    BamWriter out(context.output("bam"), std::move(header), BamWriter::Purpose::kIntermediate,
                  context.threads());
    for (; const Record read = reads.next(); ++count) {
      if (!bam_aux_get(read.get(), "fi")) {
        reject(answer, "the read {} has no kinetics", name_of(*read));
      }
      out.write(*read);
    }
    out.close();
  });
  context.metric("HiFi reads", count);
}

void join(const Context& context) {
  const std::vector<fs::path> chunks = context.inputs("chunks");
  BamWriter out(context.output("bam"), Header(sam_hdr_dup(BamReader(chunks.at(0)).header().get())),
                BamWriter::Purpose::kIntermediate, context.threads());
  std::uint64_t count = 0;
  for (const fs::path& chunk : chunks) {
    for (BamReader reads(chunk); const Record read = reads.next(); ++count) out.write(*read);
  }
  out.close();
  if (count == 0) throw Refusal("ccs made no HiFi read from these subreads");
  context.metric("HiFi reads", count);
}

}  // namespace

CCSFLOW_PLUGIN("HiFi reads from subreads, with PacBio's ccs",
               Stage{.name = "split",
                     .help = "Index subreads, and divide them into chunks",
                     .inputs = {file("reads", "Subreads BAM")},
                     .parameters = {number("megabytes", "16384", "The size of a chunk", "0.01")},
                     .outputs = {{"index", "subreads.pbi", "PacBio's index"},
                                 {"chunks", "chunks.tsv", "A table with the column chunk"}},
                     .tools = {"pbindex"},
                     .run = split},
               Stage{.name = "ccs",
                     .help = "Make HiFi reads with kinetics",
                     .inputs = {file("reads", "Subreads BAM"),
                                optional_file("index", "Its index, from split")},
                     .parameters = {text("chunk", "1/1", "Which chunk of how many")},
                     .outputs = {{"bam", "hifi.bam", "HiFi reads"}},
                     .tools = {"pbccs"},
                     .run = ccs,
                     .methods = "HiFi reads were made from subreads with ccs {pbccs}."},
               Stage{.name = "join",
                     .help = "Join the chunks of one movie",
                     .inputs = {files("chunks", "HiFi BAM")},
                     .outputs = {{"bam", "movie.hifi.bam", "All the reads"}},
                     .run = join})

}  // namespace ccsflow::pbccs
