// Decides before any work starts whether a file's reads are to be called.

#include <algorithm>
#include <set>

#include "ccsflow/git_blob.hpp"
#include "inspect/stages.hpp"
#include "lib/base/skip_counts.hpp"
#include "lib/genome/reference.hpp"
#include "lib/hts/instrument.hpp"
#include "lib/hts/spot_checks.hpp"
#include "lib/learning/gru/kinetics.hpp"
#include "lib/mods/cpg_calls.hpp"
#include "lib/stage/interfaces.hpp"

namespace ccsflow::ccsmeth {
namespace {

using namespace bio;

constexpr const char* kTrainedInstrument = kSequel2;

struct Survey {
  bool subreads = false;
  std::uint64_t reads = 0;
  std::uint64_t with_kinetics = 0;
  std::uint64_t with_calls = 0;
  SkipCounts problems;
};

Survey survey(const fs::path& bam) {
  constexpr int kPlaces = 8;
  constexpr std::uint64_t kReadsAtEach = 25;
  Survey found;
  ModificationCalls calls;
  spot_check(bam, kPlaces, [&](const bam1_t& read, int place) {
    if (!is_primary(read)) return true;

    const char* problem = kinetics_problem(read);
    const CallState state = read_cpg_calls(read, calls);
    const bool damaged = state != CallState::kPresent && state != CallState::kAbsent;
    if (problem) found.problems.add(damaged ? describe(state) : problem);
    found.with_kinetics += problem ? 0 : 1;
    found.with_calls += calls.empty() ? 0 : 1;
    return ++found.reads < kReadsAtEach * static_cast<std::uint64_t>(place + 1);
  });
  found.subreads = holds_subreads(BamReader(bam).header());
  return found;
}

/// The published models were trained on the Sequel II. Any other is taken to suit the user's reads.
bool model_suits(const Context& context, const std::string& instrument) {
  const auto model = context.optional_input("model");
  const bool published =
      !model || std::string_view(CCSFLOW_PUBLISHED_READ_MODELS).find(git_blob_id(*model)) !=
                    std::string_view::npos;
  return !published || instrument == kTrainedInstrument;
}

const char* choose_route(const Context& context, const fs::path& bam, const Survey& found,
                         const std::string& instrument) {
  const std::string policy = context.text("call_mods");
  const auto say = [&](const std::string& text) {
    context.note(bam.filename().string() + ": " + text);
  };
  if (found.reads == 0) reject(bam, "it has no reads");
  if (found.subreads != (context.text("type") == "subreads")) {
    reject(bam, "its type is given as {}, but it holds {}", context.text("type"),
           found.subreads ? "subreads" : "no subreads");
  }
  if (policy == "false" && context.flag("variants_only")) return "keep";
  const bool has_kinetics = found.with_kinetics > 0 || found.subreads;
  if (!has_kinetics && found.with_calls == 0) {
    reject(bam,
           "its reads have neither usable kinetics nor 5mC calls ({} of {} sampled). Make them "
           "with 'ccs --hifi-kinetics', "
           "or with 5mC calling on",
           found.problems.summary(), found.reads);
  }
  if (policy == "true" && !has_kinetics) {
    reject(bam,
           "--run_call_mods true needs kinetics, and it has only 5mC calls; leave the option out "
           "to use those");
  }
  if (policy == "false" && found.with_calls == 0) {
    reject(bam, "--run_call_mods false needs 5mC calls in the reads, and it has only kinetics");
  }
  if (policy == "false") return "keep";
  if (!has_kinetics) {
    say("keeping its 5mC calls, since it has no kinetics.");
    return "keep";
  }
  if (model_suits(context, instrument)) {
    if (found.with_calls > 0) {
      say("its 5mC calls will be replaced by ccsmeth's; --run_call_mods false keeps them.");
    }
    return "call";
  }
  const std::string mismatch = fmt::format(
      "the model was trained for the {}, and the instrument is {}", kTrainedInstrument, instrument);
  if (policy == "auto" && found.with_calls > 0) {
    say("keeping its 5mC calls, since " + mismatch + "; --run_call_mods true calls them again.");
    return "keep";
  }
  say("calling 5mC, although " + mismatch + "; --ccsmeth_cm_model takes another model.");
  return "call";
}

void inspect(const Context& context) {
  const fs::path bam = context.input("reads");
  prepare_for_cram(context);
  const Survey found = survey(bam);
  const std::set<std::string> instruments = instruments_of(bam);
  const std::string instrument =
      instruments.empty() ? "unknown" : fmt::to_string(fmt::join(instruments, " and "));
  const std::string route = choose_route(context, bam, found, instrument);
  if (route == "call" && context.flag("gpu") && context.text("precision") != "auto") {
    throw Refusal("--gpu calls in half precision, so it cannot go with --precision " +
                  context.text("precision"));
  }
  context.metric("route", route);
  context.metric("instrument", instrument);
}

}  // namespace

Stage inspect_stage() {
  return {
      .name = "ccsmeth.inspect",
      .help = "Decide from a sample of reads whether to call 5mC or keep the calls that they have",
      .inputs = {file("reads", "BAM or CRAM"), kCramReferenceInput,
                 optional_file("model", "The read-level checkpoint, if it is not the default")},
      .parameters = {text("type", "hifi", "What the reads are said to be", "hifi|ccs|subreads"),
                     text("call_mods", "auto", "Always call, never call, or decide",
                          "auto|true|false"),
                     flag("variants_only", "Reads that are not called may lack calls"),
                     flag("gpu", "They would be called on a GPU"),
                     text("precision", "auto", "Or at this precision", "auto|exact|int8")},
      .run = inspect};
}

}  // namespace ccsflow::ccsmeth
