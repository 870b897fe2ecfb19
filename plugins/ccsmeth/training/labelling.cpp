// The stages that turn reads into labelled examples.

#include <algorithm>
#include <random>

#include "ccsmeth/calling/features.hpp"
#include "ccsmeth/sites/neighbourhoods.hpp"
#include "ccsmeth/sites/pileup.hpp"
#include "ccsmeth/stages.hpp"
#include "common/alignment.hpp"
#include "common/interfaces.hpp"
#include "common/learning/examples.hpp"
#include "common/skip_counts.hpp"
#include "common/sorted_reads.hpp"

namespace ccsflow::ccsmeth {
namespace {

using namespace bio;

/// Bisulfite frequencies at the CpGs that have enough coverage.
class Bisulfite {
 public:
  Bisulfite(const fs::path& bed, std::int64_t least_coverage) : least_coverage_(least_coverage) {
    for (Segment& segment : read_paired_sites(bed, std::nullopt, std::nullopt)) {
      std::ranges::move(segment.sites, std::back_inserter(sites_[segment.contig]));
    }
  }

  std::optional<float> at(const std::string& contig, std::int64_t position) const {
    const auto sites = sites_.find(contig);
    if (sites == sites_.end()) return std::nullopt;
    const auto site = std::ranges::lower_bound(
        sites->second, position, {}, [](const PairedSite& s) { return std::int64_t{s.position}; });
    if (site == sites->second.end() || site->position != position ||
        site->total[0] < least_coverage_) {
      return std::nullopt;
    }
    return static_cast<float>(site->methylated[0]) / static_cast<float>(site->total[0]);
  }

 private:
  std::int64_t least_coverage_;
  std::map<std::string, std::vector<PairedSite>> sites_;
};

/// The label of a CpG, from where its C is in the record's own SEQ.
using Labeller = std::function<std::optional<bool>(std::int32_t)>;

Labeller label_by_calls(const bam1_t& read) {
  ModificationCalls calls;
  read_cpg_calls(read, calls);
  return [calls = std::move(calls)](std::int32_t position) -> std::optional<bool> {
    const auto call = std::ranges::lower_bound(calls, position, {}, &ModificationCall::position);
    return call != calls.end() && call->position == position
               ? std::optional(call->likelihood >= 128)
               : std::nullopt;
  };
}

Labeller label_by_sites(const bam1_t& read, const Header& header, const Bisulfite& sites) {
  if (!is_evidence(read) || read.core.qual == 0) return [](std::int32_t) { return std::nullopt; };
  return [&sites, blocks = blocks_of(read),
          contig = std::string(sam_hdr_tid2name(header.get(), read.core.tid)),
          shift = bam_is_rev(&read) ? 1 : 0](std::int32_t position) -> std::optional<bool> {
    const auto block = std::ranges::upper_bound(blocks, position, {},
                                                [](const Block& b) { return b.query + b.length; });
    if (block == blocks.end() || position < block->query) return std::nullopt;
    const float frequency =
        sites.at(contig, block->reference + position - block->query - shift).value_or(0.5F);
    return frequency == 0 || frequency == 1 ? std::optional(frequency == 1) : std::nullopt;
  };
}

void label_reads(const Context& context) {
  const std::string source = context.text("label");
  const auto bed = context.optional_input("bisulfite");
  if ((source == "bisulfite") != bed.has_value()) {
    throw Refusal("--bisulfite FILE and --label bisulfite go together");
  }
  std::optional<Bisulfite> sites;
  if (bed) sites.emplace(*bed, context.integer("min_coverage"));

  ExampleWriter out(context.output("examples"), 2 * std::tuple_size_v<Window>);
  std::mt19937_64 random(1);
  std::bernoulli_distribution keep(context.number("fraction"));
  std::uint64_t methylated = 0;
  SkipCounts skipped;
  std::vector<Window> windows;
  const std::vector<fs::path> bams = context.inputs("reads");
  for (std::size_t file = 0; file < bams.size(); ++file) {
    BamReader reader(bams[file], context.threads());
    std::uint64_t count = 0;
    while (const Record read = reader.next()) {
      context.progress(
          (static_cast<double>(file) + reader.fraction_read()) / static_cast<double>(bams.size()),
          ++count, "reads");
      if (const char* problem =
              is_primary(*read) ? kinetics_problem(*read) : "secondary or supplementary records") {
        skipped.add(problem);
        continue;
      }
      const Labeller labeller =
          sites               ? label_by_sites(*read, reader.header(), *sites)
          : source == "calls" ? label_by_calls(*read)
                              : [&](std::int32_t) { return std::optional(source == "methylated"); };
      windows.clear();
      const ReadCpgs cpgs = extract_windows(*read, windows);
      for (std::size_t i = 0; i < cpgs.positions.size(); ++i) {
        const auto label = labeller(bam_is_rev(read) ? read->core.l_qseq - 1 - cpgs.positions[i]
                                                     : cpgs.positions[i]);
        if (!label || !keep(random)) continue;
        out.add(name_of(*read), *label ? 1 : 0, {windows[2 * i].data(), 2 * windows[0].size()});
        methylated += *label ? 1 : 0;
      }
    }
  }
  const std::uint64_t written = out.close();
  if (written == 0) {
    reject(bams.at(0), "none of its CpGs has both kinetics and a label ({})", skipped.summary());
  }
  context.metric("methylated", methylated);
  context.metric("unmethylated", written - methylated);
  skipped.report(context);
}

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

Stage features_stage() {
  return {
      .name = "features",
      .help = "Write labelled examples for training a read-level model",
      .inputs = {files("reads", "HiFi BAM with kinetics; aligned, for bisulfite labels"),
                 optional_file("bisulfite", "bedMethyl; its sites at 0% and 100% give the labels")},
      .parameters = {text("label", nullptr,
                          "A control sample's state, bisulfite sites, or the calls in the reads",
                          "methylated|unmethylated|bisulfite|calls"),
                     integer("min_coverage", "5", "The least bisulfite coverage", "1"),
                     number("fraction", "1", "Keep this share of the CpGs", "0", "1")},
      .outputs = {{"examples", "reads.examples", "For train"}},
      .run = label_reads};
}

Stage site_features_stage() {
  return {.name = "site_features",
          .help = "Write examples for training a site-level model",
          .inputs = {kSortedReadsInput, file("bisulfite", "bedMethyl with the true frequencies")},
          .parameters = {integer("min_coverage", "10", "The least bisulfite coverage", "1")},
          .outputs = {{"examples", "sites.examples", "For train_site"}},
          .run = label_sites};
}

}  // namespace ccsflow::ccsmeth
