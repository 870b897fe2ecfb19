#include "lib/learning/bisulfite.hpp"
#include "lib/learning/examples.hpp"
#include "lib/stage/interfaces.hpp"
#include "pileup/neighbourhoods.hpp"
#include "pileup/pileup.hpp"
#include "pileup/stages.hpp"

namespace ccsflow::ccsmeth {
namespace {

using namespace bio;

void label_sites(const Context& context) {
  constexpr std::int64_t kGroupLength =
      5000;  // neighbours share their calls, so they stay together
  const Bisulfite truth(context.input("bisulfite"), context.integer("min_coverage"));
  SortedReads reads(context.inputs("reads"), context.threads());
  ExampleWriter out(context.output("examples"), std::tuple_size_v<SiteWindow>);
  const SiteOptions options{.no_hap = true};
  SkipCounts skipped;
  for (int contig = 0; (contig = reads.next_contig()) >= 0;) {
    const std::string name = reads.contig_name(contig);
    Neighbourhoods neighbourhoods(
        [&](std::span<const SiteWindow> windows, std::span<const std::size_t> positions) {
          for (std::size_t i = 0; i < windows.size(); ++i) {
            const auto position = static_cast<std::int64_t>(positions[i]);
            if (const auto frequency = truth.at(name, position)) {
              out.add(fmt::format("{}:{}", name, position / kGroupLength), *frequency, windows[i]);
            }
          }
        });
    Pileup pileup(options, "", skipped, [&](const Site& site) {
      if (site.calls[0].size() < Neighbourhoods::kLeastCalls) return;
      neighbourhoods.add(site.position, site.calls[0], static_cast<std::size_t>(site.position));
    });
    while (const Record read = reads.next_on(contig)) {
      pileup.add(*read);
      reads.report_progress(context);
    }
    pileup.finish();
    neighbourhoods.close();
  }
  const std::uint64_t written = out.close();
  if (written == 0) {
    reject(context.input("bisulfite"), "none of its sites has enough coverage in both it and {}",
           reads.path().string());
  }
  context.metric("sites", written);
  skipped.report(context);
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

}  // namespace ccsflow::ccsmeth
