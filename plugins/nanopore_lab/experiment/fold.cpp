#include "lib/hts/bam.hpp"
#include "lib/pores/inputs.hpp"
#include "nanopore_lab/stages.hpp"

namespace ccsflow::nanopore {
namespace {

using namespace bio;

/// By place in the genome, so that no site's label is both trained on and tested.
void split_fold(const Context& context) {
  const std::int64_t fold = context.integer("fold");
  const std::int64_t folds = context.integer("folds");
  if (fold > folds) throw Refusal(fmt::format("there is no fold {} of {}", fold, folds));
  BamReader reader(context.input("reads"), context.threads());
  std::vector<hts_pos_t> before{0};
  for (int contig = 0; contig < sam_hdr_nref(reader.header().get()); ++contig) {
    before.push_back(before.back() + sam_hdr_tid2len(reader.header().get(), contig));
  }
  const hts_pos_t first = before.back() * (fold - 1) / folds;
  const hts_pos_t end = before.back() * fold / folds;
  const auto writer = [&](const char* name) {
    return BamWriter(context.output(name), Header(sam_hdr_dup(reader.header().get())),
                     BamWriter::Purpose::kIntermediate, context.threads());
  };
  BamWriter training = writer("training");
  BamWriter test = writer("test");
  while (const Record read = reader.next()) {
    if (!is_evidence(*read) || !is_primary(*read)) continue;
    const hts_pos_t offset = before[static_cast<std::size_t>(read->core.tid)];
    const hts_pos_t from = offset + read->core.pos;
    const hts_pos_t to = offset + bam_endpos(read.get());
    if (from >= first && to <= end) test.write(*read);
    if (from >= end || to <= first) training.write(*read);
  }
  training.close();
  test.close();
}

}  // namespace

Stage fold_stage() {
  return {.name = "nanopore.fold",
          .help = "Hold back the reads of one stretch of the genome, for cross-validation",
          .inputs = {kBasecallsInput},
          .parameters = {integer("folds", nullptr, "Equal stretches", "2", "1000"),
                         integer("fold", nullptr, "Which to hold back", "1")},
          .outputs = {{"training", "training.bam", "The reads wholly outside it"},
                      {"test", "test.bam", "Those wholly inside it"}},
          .run = split_fold};
}

}  // namespace ccsflow::nanopore
