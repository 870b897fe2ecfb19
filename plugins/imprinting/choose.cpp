#include "imprinting/stages.hpp"
#include "lib/genome/assembly.hpp"
#include "lib/genome/intervals.hpp"
#include "lib/genome/reference.hpp"
#include "lib/stage/interfaces.hpp"

namespace ccsflow::imprinting {
namespace {

using namespace bio;

/// The assets for one genome.
struct Lists {
  std::string imprinted;
  std::string clinical;
  std::string x_sites;
};

Lists published_lists(const Context& context) {
  const std::string assembly = assembly_of(context);
  if (assembly == kGrch38) {
    return {"asset:imprinted_grch38", "asset:clinical_imprinted_grch38", "asset:x_sites_grch38"};
  }
  if (assembly == kChm13) return {"asset:imprinted_chm13", "", "asset:x_islands_chm13"};
  return {};
}

void choose(const Context& context) {
  const auto given_or = [&](const char* input, const std::string& published) {
    const auto given = context.optional_input(input);
    if (given) expect_on_genome(read_intervals(*given), *given, context);
    context.metric(input, given ? given->string() : published);
    return given || !published.empty();
  };
  const Lists lists = published_lists(context);
  if (const auto own = context.optional_input("regions"); own && read_intervals(*own).empty()) {
    context.note(fmt::format("{} holds no intervals, so imprinting is not judged.",
                             own->filename().string()));
    context.metric("regions", "");
  } else if (!given_or("regions", lists.imprinted)) {
    context.note(
        "The genome is neither GRCh38 nor CHM13, so an imprinting report needs "
        "--imprinted_regions.");
  }
  given_or("x_regions", lists.x_sites);
  context.metric("clinical", lists.clinical);
}

}  // namespace

Stage choose_stage() {
  return {.name = "choose",
          .help = "Check lists of intervals against a genome, or pick the published ones for it",
          .inputs = {kReferenceInput, optional_file("regions", "BED, or a published table"),
                     optional_file("x_regions", "BED of the sites that X inactivation methylates")},
          .run = choose};
}

}  // namespace ccsflow::imprinting
