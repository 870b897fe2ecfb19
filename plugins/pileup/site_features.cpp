#include "lib/learning/bisulfite.hpp"
#include "lib/learning/examples.hpp"
#include "lib/mods/store_builder.hpp"
#include "lib/stage/interfaces.hpp"
#include "pileup/neighbourhoods.hpp"
#include "pileup/stages.hpp"

namespace ccsflow::pileup {
namespace {

using namespace bio;

void label_sites(const Context& context) {
  constexpr std::int64_t kGroupLength =
      5000;  // neighbours share their calls, so they stay together
  const Bisulfite truth(context.input("bisulfite"), context.integer("min_coverage"));
  const fs::path file = context.scratch() / "sample.calls";
  build_store(context, parse_site_options("--rules ccsmeth --no_hap"), {}, file);
  const CallStore store({file});
  ExampleWriter out(context.output("examples"), std::tuple_size_v<SiteWindow>);
  for (const StoredContig& contig : store.contigs()) {
    const std::string& name = contig.name;
    Neighbourhoods neighbourhoods(
        [&](std::span<const SiteWindow> windows, std::span<const std::size_t> positions) {
          for (std::size_t i = 0; i < windows.size(); ++i) {
            const auto position = static_cast<std::int64_t>(positions[i]);
            if (const auto frequency = truth.at(name, position)) {
              out.add(fmt::format("{}:{}", name, position / kGroupLength), *frequency, windows[i]);
            }
          }
        });
    pile_up(store, contig, {}, [&](const Site& site) {
      const std::vector<std::uint8_t>& calls = site.tracks[0].likelihoods;
      if (calls.size() >= Neighbourhoods::kMinCalls) {
        neighbourhoods.add(site.position, calls, site.position);
      }
    });
    neighbourhoods.close();
  }
  const std::uint64_t written = out.close();
  if (written == 0) {
    reject(context.input("bisulfite"), "none of its sites has enough coverage in both it and {}",
           context.input("reads").string());
  }
  context.metric("sites", written);
  for (const auto& [reason, count] : store.summary().skipped) {
    context.metric("skipped: " + reason, count);
  }
}

}  // namespace

Stage site_features_stage() {
  return {.name = "ccsmeth.site_features",
          .help = "Write examples for training a site-level model",
          .inputs = {kSortedReadsInput, file("bisulfite", "bedMethyl with the true frequencies")},
          .parameters = {integer("min_coverage", "10", "The least bisulfite coverage", "1")},
          .outputs = {{"examples", "sites.examples", "For train_site"}},
          .run = label_sites};
}

}  // namespace ccsflow::pileup
