#include <set>

#include "evaluate/stages.hpp"
#include "evaluate/strata.hpp"
#include "lib/genome/reference.hpp"
#include "lib/mods/site_rows.hpp"
#include "lib/stage/interfaces.hpp"

namespace ccsflow::evaluate {
namespace {

using namespace bio;

void check(const Context& context) {
  constexpr int kEnoughRows = 1000;
  const auto truth = context.optional_input("truth");
  if (!truth) {
    throw Refusal("--eval_methcall needs --bs_bedmethyl, the frequencies to compare with");
  }
  SiteRows rows(*truth, SiteRows::Formats::kAny);
  int count = 0;
  while (count < kEnoughRows && rows.next()) ++count;
  if (count == 0) reject(*truth, "it holds no sites with coverage");
  const Strata strata(context);
  if (const auto dmrs = context.optional_input("dmrs")) {
    expect_on_genome(read_intervals(*dmrs), *dmrs, context);
  }
}

}  // namespace

Stage check_stage() {
  return {.name = "check",
          .help = "Check the start of the truth, and the regions, before a run",
          .inputs = {optional_file(kTruthInput.name, kTruthInput.help), kReferenceInput,
                     kRegionsInput, optional_file("dmrs", "Regions from another method")},
          .run = check};
}

}  // namespace ccsflow::evaluate
