#include "lib/genome/genome_files.hpp"
#include "lib/genome/reference.hpp"
#include "reads/stages.hpp"

namespace ccsflow::reads {
namespace {

using namespace bio;

void check_reference(const Context& context) {
  const fs::path genome = context.input("reference");
  if (is_tar_archive(genome)) return;  // unpacking it is no quick check
  scan_contigs(genome_files(genome, context.scratch()).at(0),
               [](const std::string&, hts_pos_t) { return false; });
}

}  // namespace

Stage check_reference_stage() {
  return {.name = "check_reference",
          .help = "Make sure that a genome starts as FASTA",
          .inputs = {file("reference", "The genome")},
          .run = check_reference};
}

}  // namespace ccsflow::reads
