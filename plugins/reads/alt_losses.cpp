// Says where a sample's chromosomes have lost reads to ALT and patch contigs.

#include "lib/base/text_file.hpp"
#include "lib/genome/alt_contigs.hpp"
#include "lib/stage/interfaces.hpp"
#include "reads/alt_placement.hpp"
#include "reads/stages.hpp"

namespace ccsflow::reads {
namespace {

using namespace bio;

/// The contigs among `names` that have records, by the BAMs' indexes.
std::set<std::string> with_records(const std::vector<fs::path>& bams,
                                   const std::set<std::string>& names) {
  std::set<std::string> found;
  for (const fs::path& bam : bams) {
    const HtsFile file(hts_open(bam.c_str(), "r"));
    const Header header(file ? sam_hdr_read(file.get()) : nullptr);
    const std::unique_ptr<hts_idx_t, decltype(&hts_idx_destroy)> index(
        header ? sam_index_load(file.get(), bam.c_str()) : nullptr, &hts_idx_destroy);
    if (!index) reject(bam, "it is not an indexed BAM");
    for (const std::string& name : names) {
      const int contig = sam_hdr_name2tid(header.get(), name.c_str());
      std::uint64_t mapped = 0;
      std::uint64_t unmapped = 0;
      if (contig >= 0 && hts_idx_get_stat(index.get(), contig, &mapped, &unmapped) == 0 &&
          mapped > 0) {
        found.insert(name);
      }
    }
  }
  return found;
}

std::string listed(const std::vector<std::string>& items, std::size_t limit) {
  const auto shown = std::span(items).first(std::min(limit, items.size()));
  return fmt::format("{}{}", fmt::join(shown, ", "),
                     items.size() > limit ? fmt::format(" and {} more", items.size() - limit) : "");
}

void alt_losses(const Context& context) {
  constexpr std::size_t kMaxStretchesListed = 5;
  constexpr std::size_t kMaxIntervalsListed = 30;
  const Reference reference(context.input("reference"), context.scratch());
  const std::set<std::string> alts = alt_contigs(reference);
  const std::set<std::string> used = with_records(context.inputs("reads"), alts);
  const std::vector<Interval> stretches = place_alt_contigs(reference, used, alts);

  TextWriter bed(context.output("bed"));
  bed.write("#chrom\tstart\tend\talt_contig\n");
  std::vector<std::string> places;
  for (const Interval& stretch : stretches) {
    bed.print("{}\t{}\t{}\t{}\n", stretch.contig, stretch.start, stretch.end, stretch.name);
    places.push_back(fmt::format("{} ({})", stretch.place(), stretch.name));
  }
  bed.close();
  if (used.empty()) return;

  std::string note = fmt::format(
      "reads are aligned to {} ALT or patch contigs, so coverage, SNVs and methylation are thin or "
      "missing where the chromosomes have the same sequence",
      used.size());
  note += places.empty() ? "." : ": " + listed(places, kMaxStretchesListed) + ".";
  if (const auto regions = context.optional_input("regions")) {
    const IntervalIndex index(stretches);
    std::vector<std::string> harmed;
    for (const Interval& interval : read_intervals(*regions)) {
      if (index.overlapping(interval.contig, interval.start, interval.end).empty()) continue;
      harmed.push_back(interval.name == "."
                           ? interval.place()
                           : fmt::format("{} ({})", interval.name, interval.place()));
    }
    if (!harmed.empty()) {
      note += " These imprinted intervals lie there: " + listed(harmed, kMaxIntervalsListed) + ".";
    }
  }
  context.note(note +
               " To align without those contigs, pass --realign, and not --keep_alt_contigs.");
}

}  // namespace

Stage alt_losses_stage() {
  return {.name = "alt_losses",
          .help = "Say where the chromosomes have lost reads to ALT and patch contigs",
          .inputs = {files("reads", "Aligned, sorted and indexed BAM"), kReferenceInput,
                     optional_file("regions", "Imprinted intervals, to name those that suffer")},
          .outputs = {{"bed", "alt_losses.bed", "Each stretch, with the contig that copies it"}},
          .run = alt_losses};
}

}  // namespace ccsflow::reads
