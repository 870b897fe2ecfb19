#include <algorithm>
#include <cmath>

#include "lib/base/parallel.hpp"
#include "lib/base/skip_counts.hpp"
#include "lib/genome/aligned_sample.hpp"
#include "lib/learning/gru/packed.hpp"
#include "lib/stage/interfaces.hpp"
#include "pileup/neighbourhoods.hpp"
#include "pileup/pileup.hpp"
#include "pileup/stages.hpp"

namespace ccsflow::ccsmeth {
namespace {

using namespace bio;

int percent_of(double frequency) {
  return static_cast<int>(std::lround(100 * std::clamp(frequency, 0.0, 1.0) + 0.001));
}

/// One output file: all reads, or one haplotype.
class Track {
 public:
  Track(const fs::path& path, const SiteOptions& options, const std::optional<PackedGru>& model,
        int threads)
      : out_(path), options_(options), model_(model), threads_(threads) {}
  Track(const Track&) = delete;
  Track& operator=(const Track&) = delete;

  void add(const Site& site, std::span<const std::uint8_t> calls, std::int64_t phase_set) {
    if (calls.empty()) return;
    MethylRow row{site.position, static_cast<std::uint32_t>(calls.size()), 0,
                  site.reverse ? '-' : '+', phase_set};
    if (model_ && calls.size() >= Neighbourhoods::kLeastCalls) {
      strands_.at(site.reverse ? 1 : 0).add(site.position, calls, rows_.size());
      return rows_.push_back(row);
    }
    std::uint32_t clear = 0;
    double methylated = 0;
    for (const std::uint8_t likelihood : calls) {
      if (!is_clear(likelihood, options_.prob_cf)) continue;
      ++clear;
      methylated += PlacedCall{0, likelihood}.methylated() ? 1 : 0;
    }
    if (options_.no_amb_cov) row.coverage = clear;
    row.percent = percent_of(clear > 0 ? methylated / clear : 0);
    rows_.push_back(row);
  }

  void end_phase_set() {
    for (Neighbourhoods& strand : strands_) strand.close();
  }

  void end_contig(const std::string& name, bool several_sets) {
    end_phase_set();
    for (MethylRow& row : rows_) {
      if (!several_sets) row.phase_set = kNoPhaseSet;
    }
    write_methyl_rows(out_, name, rows_);
    count_ += rows_.size();
    rows_.clear();
  }

  std::uint64_t close() {
    out_.close();
    return count_;
  }

 private:
  Neighbourhoods modelled() {
    return Neighbourhoods([this](std::span<const SiteWindow> windows,
                                 std::span<const std::size_t> rows) {
      constexpr std::size_t kChunk = 192;
      std::vector<Terms> estimates(windows.size());
      const std::size_t chunks = (windows.size() + kChunk - 1) / kChunk;
      for_each_index(
          std::min(threads_, static_cast<int>(chunks / 4)), chunks, [&](std::size_t chunk) {
            const std::size_t first = chunk * kChunk;
            run_gru(model_.value(), windows[first].data(),
                    std::span(estimates).subspan(first, std::min(kChunk, windows.size() - first)));
          });
      for (std::size_t i = 0; i < rows.size(); ++i) {
        rows_[rows[i]].percent = percent_of(estimates[i][0]);
      }
    });
  }

  TextWriter out_;
  const SiteOptions& options_;
  const std::optional<PackedGru>& model_;
  int threads_;
  std::array<Neighbourhoods, 2> strands_{modelled(), modelled()};
  std::vector<MethylRow> rows_;
  std::uint64_t count_ = 0;
};

SiteOptions options_of(const Context& context, const SortedReads& reads) {
  std::map<std::string, std::string> values;
  for (const Parameter& parameter : site_parameters()) {
    values[parameter.name] = context.text(parameter.name);
  }
  SiteOptions options = parse_site_options(std::move(values), context.text("options"));
  const Header header = reads.header();
  for (const std::string& contig : options.contigs) {
    if (sam_hdr_name2tid(header.get(), contig.c_str()) < 0) {
      reject(reads.path(), "it has no contig {}", contig);
    }
  }
  return options;
}

struct SetSpan {
  std::int64_t phase_set;
  std::int64_t first;
  std::int64_t last;
};

void call_freq(const Context& context) {
  auto [reference, reads] = AlignedSample(context, context.text("shard"));
  const SiteOptions options = options_of(context, reads);
  std::optional<PackedGru> model;
  if (context.text("mode") == "aggregate") {
    model = pack_gru(load_site_model(context.input("model")), Arithmetic::kFloat);
  }

  const auto track = [&](const char* name) {
    return Track(context.output(name), options, model, context.threads());
  };
  std::array<Track, 3> tracks = {track("all"), track("hp1"), track("hp2")};
  TextWriter sets_out(context.output("phase_sets"));
  SkipCounts skipped;
  std::uint64_t used = 0;
  for (int contig = 0; (contig = reads.next_contig()) >= 0;) {
    const std::string name = reads.contig_name(contig);
    const bool wanted = options.covers(name);
    std::vector<SetSpan> sets;
    Pileup pileup(options, wanted && options.refsites_only ? reference.bases(name) : "", skipped,
                  [&](const Site& site) {
                    tracks[0].add(site, site.calls[0], kNoPhaseSet);
                    if (site.phase_set == kNoPhaseSet) return;
                    const bool new_set = sets.empty() || sets.back().phase_set != site.phase_set;
                    if (new_set) sets.push_back({site.phase_set, site.position, 0});
                    sets.back().last = site.position;
                    for (const std::size_t haplotype : {1U, 2U}) {
                      if (new_set) tracks.at(haplotype).end_phase_set();
                      tracks.at(haplotype).add(site, site.calls.at(haplotype), site.phase_set);
                    }
                  });
    while (const Record read = reads.next_on(contig)) {
      if (wanted && pileup.add(*read)) ++used;
      reads.report_progress(context);
    }
    pileup.finish();
    for (Track& one : tracks) one.end_contig(name, sets.size() > 1);
    for (const SetSpan& set : sets) {
      sets_out.print("{}\t{}\t{}\t{}\n", name, set.first, set.last + 1, set.phase_set);
    }
  }
  if (used == 0 && reads.shard().is_all()) {
    reject(
        reads.path(), "no aligned read has usable 5mC calls ({})",
        skipped.summary().empty() ? "none is aligned, or has a call at a CpG" : skipped.summary());
  }
  sets_out.close();
  context.metric("sites", tracks[0].close());
  context.metric("sites on haplotype 1", tracks[1].close());
  context.metric("sites on haplotype 2", tracks[2].close());
  context.metric("records with calls", used);
  skipped.save(context, "Site frequencies");
}

}  // namespace

Stage call_freq_stage() {
  Stage stage{
      .name = "ccsmeth.call_freq",
      .help = "Give each CpG's methylation, for all reads and for each haplotype",
      .inputs = {kSortedReadsInput, kReferenceInput, kSiteModelInput},
      .parameters = {kModeParameter, kShardParameter},
      .outputs = {{"all", "freq.{mode}.all.bed", "bedMethyl of all reads"},
                  {"hp1", "freq.{mode}.hp1.bed", "The same for haplotype 1"},
                  {"hp2", "freq.{mode}.hp2.bed", "The same for haplotype 2"},
                  {"phase_sets", "phase_sets.bed", "The stretch of sites that each phase set has"},
                  kSkippedOutput},
      .run = call_freq,
      .methods = "Methylation frequencies were computed for each haplotype within phase sets."};
  std::ranges::copy(site_parameters(), std::back_inserter(stage.parameters));
  stage.parameters.push_back(bio::kSiteOptionsParameter);
  return stage;
}

}  // namespace ccsflow::ccsmeth
