// What a user must know about a whole sample's calls.

#include "lib/base/text_file.hpp"
#include "lib/mods/modifications.hpp"
#include "lib/mods/store_builder.hpp"
#include "pileup/stages.hpp"

namespace ccsflow::pileup {
namespace {

using namespace bio;

void note_left_out(const Context& context, const ReadSummary& summary) {
  const std::uint64_t eligible = summary.with_calls + summary.without_calls;
  if (summary.without_calls > summary.with_calls) {
    context.note(fmt::format(
        "Most reads have no usable 5mC calls ({} of {}), so the results rest on the other {}.",
        summary.without_calls, eligible, summary.with_calls));
  }
  if (const auto misplaced = summary.skipped.find(describe(CallState::kMisplaced));
      misplaced != summary.skipped.end() && 100 * misplaced->second > eligible) {
    context.note(fmt::format("{} records {}, as after trimming, are not counted.",
                             misplaced->second, misplaced->first));
  }
  if (summary.other_haplotypes > 0) {
    context.note(
        fmt::format("{} records have an HP other than 1 or 2, and count for neither haplotype.",
                    summary.other_haplotypes));
  }
}

void summarize(const Context& context) {
  const CallStore store(context.inputs(kStoresInput.name));
  const ReadSummary& summary = store.summary();
  expect_usable_calls(store, context.text("sample"));
  note_left_out(context, summary);
  context.metric("usable calls", summary.usable_calls());
  context.metric("failed calls", summary.count(Outcome::kFailed));
  context.metric("calls at no site", summary.calls_off_sites);
  for (const auto& [reason, count] : summary.skipped) context.metric("skipped: " + reason, count);
  TextWriter table(context.output("further"));
  table.write(summary.has_hydroxy ? "modification\n5hmC\n" : "modification\n");
  table.close();
}

}  // namespace

Stage summary_stage() {
  return {.name = "summary",
          .help = "Say what was left out of a sample's calls, and refuse one that has none",
          .inputs = {kStoresInput},
          .parameters = {text("sample", "the sample", "Its name, for messages")},
          .outputs = {{"further", "modifications.tsv",
                       "A row for each modification besides 5mC that can be counted"}},
          .run = summarize};
}

}  // namespace ccsflow::pileup
