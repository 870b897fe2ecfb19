#include "imprinting/stages.hpp"
#include "lib/genome/genome_scan.hpp"
#include "lib/genome/intervals.hpp"
#include "lib/genome/reference.hpp"
#include "lib/stage/interfaces.hpp"

namespace ccsflow::imprinting {
namespace {

using namespace bio;

std::string published_list(const Context& context) {
  static const std::map<hts_pos_t, std::string> by_first_chromosome = {
      {248'956'422, "asset:imprinted_grch38"}, {248'387'328, "asset:imprinted_chm13"}};
  std::string list;
  scan_genome(context, [&](const std::string& name, hts_pos_t length) {
    if (without_chr(name) != "1") return true;
    if (by_first_chromosome.contains(length)) list = by_first_chromosome.at(length);
    return false;
  });
  return list;
}

void choose(const Context& context) {
  if (const auto given = context.optional_input("regions")) {
    expect_on_genome(read_intervals(*given), *given, context);
    return context.metric("regions", given->string());
  }
  const std::string list = published_list(context);
  if (list.empty()) {
    context.note(
        "The genome is neither GRCh38 nor CHM13, so an imprinting report needs "
        "--imprinted_regions.");
  }
  context.metric("regions", list);
}

}  // namespace

Stage choose_stage() {
  return {.name = "choose",
          .help = "Check a list of intervals against a genome, or pick the published one for it",
          .inputs = {kReferenceInput, optional_file("regions", "BED, or a published table")},
          .run = choose};
}

}  // namespace ccsflow::imprinting
