#include "imprinting/stages.hpp"
#include "lib/genome/genome_scan.hpp"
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
  static const std::map<hts_pos_t, Lists> by_first_chromosome = {
      {248'956'422,
       {"asset:imprinted_grch38", "asset:clinical_imprinted_grch38", "asset:x_sites_grch38"}},
      {248'387'328, {"asset:imprinted_chm13", "", "asset:x_islands_chm13"}}};
  Lists lists;
  scan_genome(context, [&](const std::string& name, hts_pos_t length) {
    if (without_chr(name) != "1") return true;
    if (by_first_chromosome.contains(length)) lists = by_first_chromosome.at(length);
    return false;
  });
  return lists;
}

void choose(const Context& context) {
  const auto given_or = [&](const char* input, const std::string& published) {
    const auto given = context.optional_input(input);
    if (given) expect_on_genome(read_intervals(*given), *given, context);
    context.metric(input, given ? given->string() : published);
    return given || !published.empty();
  };
  const Lists lists = published_lists(context);
  if (!given_or("regions", lists.imprinted)) {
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
