#include <algorithm>
#include <cmath>
#include <numbers>
#include <unordered_map>

#include "lib/genome/reference.hpp"
#include "lib/phasing/fragment.hpp"
#include "lib/phasing/tag_counts.hpp"
#include "phase/stages.hpp"

namespace ccsflow::phase {
namespace {

using namespace bio;

/// The log odds for haplotype 1 in each phase set, which is known by contig and PS.
using Scores = std::map<std::pair<int, std::int64_t>, double>;

class Tagger {
 public:
  explicit Tagger(const Context& context)
      : context_(context),
        reference_(context.input("reference"), context.scratch()),
        sites_(read_het_sites(context.input("vcf"))) {
    for (auto& [contig, sites] : sites_) {
      std::erase_if(sites, [](const HetSite& site) { return !site.phase_set; });
      has_phased_sites_ = has_phased_sites_ || !sites.empty();
    }
  }

  /// The parts of a split read are one molecule, so their evidence is pooled before any is tagged.
  void pool_split_reads() {
    SortedReads reads(context_.inputs("reads"), context_.threads());
    reference_.expect_matching(reads);
    while (reads.next_contig() >= 0) {
      Record record = reads.next();
      if (!is_split(*record) || !is_well_placed(*record)) continue;
      const AlignedRead read(std::move(record));
      for (const auto& [set, score] : own_scores(reads, read)) {
        pooled_[std::string(name_of(read.record()))][set] += score;
      }
    }
  }

  void write_tagged() {
    SortedReads reads(context_.inputs("reads"), context_.threads());
    Header header = reads.header();
    add_program(header, "phase.haplotag", "HP, PS and PC from phased SNVs");
    BamWriter out(context_.output("bam"), std::move(header), BamWriter::Purpose::kResult,
                  context_.threads());
    std::uint64_t records = 0;
    std::uint64_t tagged = 0;
    TagCounts counts;
    while (Record record = reads.next()) {
      remove_tags(*record, {"HP", "PS", "PC"});
      const AlignedRead read(std::move(record));
      ++records;
      if (is_well_placed(read.record()) && tag(reads, read)) ++tagged;
      counts.add(read.record());
      out.write(read.record());
      reads.report_progress(context_);
    }
    out.close();
    context_.metric("records", records);
    context_.metric("tagged records", tagged);
    counts.note_if_few(context_, has_phased_sites_);
  }

 private:
  static bool is_split(const bam1_t& read) {
    return has_flag(read, BAM_FSUPPLEMENTARY) || bam_aux_get(&read, "SA");
  }

  Scores own_scores(const SortedReads& reads, const AlignedRead& read) {
    if (read.record().core.tid != contig_) enter(reads, read.record().core.tid);
    Scores scores;
    for (const Vote& vote : fragment_of(read, bases_, *here_)) {
      scores[{contig_, (*here_)[vote.site].phase_set.value()}] += vote.log_odds;
    }
    return scores;
  }

  void enter(const SortedReads& reads, int contig) {
    contig_ = contig;
    here_ = &sites_[reads.contig_name(contig)];
    bases_ = here_->empty() ? "" : reference_.bases(reads.contig_name(contig));
    spans_.clear();
    for (const HetSite& site : *here_) {
      spans_.try_emplace(site.phase_set.value(), site.position, 0).first->second.second =
          site.position;
    }
  }

  bool tag(const SortedReads& reads, const AlignedRead& read) {
    Scores scores = own_scores(reads, read);
    const auto pooled =
        is_split(read.record()) ? pooled_.find(std::string(name_of(read.record()))) : pooled_.end();
    if (pooled != pooled_.end()) {
      // A set's labels say nothing about a part that lies far outside it.
      const hts_pos_t reach = read.record().core.l_qseq;
      for (const auto& [set, score] : pooled->second) {
        if (set.first != contig_) continue;
        const auto [first, last] = spans_.at(set.second);
        if (read.start() <= last + reach && read.end() + reach > first) scores[set] = score;
      }
    }
    const auto best = std::ranges::max_element(
        scores, {}, [](const auto& entry) { return std::abs(entry.second); });
    constexpr double kMinLogOdds = 2;
    if (best == scores.end() || std::abs(best->second) < kMinLogOdds) return false;
    set_tag(read.record(), "HP", best->second > 0 ? 1 : 2);
    set_tag(read.record(), "PS", best->first.second);
    set_tag(read.record(), "PC", std::lround(10 * std::abs(best->second) / std::numbers::ln10));
    return true;
  }

  const Context& context_;
  Reference reference_;
  HetSites sites_;
  bool has_phased_sites_ = false;
  std::unordered_map<std::string, Scores> pooled_;

  int contig_ = -1;
  const std::vector<HetSite>* here_ = nullptr;
  std::string bases_;
  std::map<std::int64_t, std::pair<hts_pos_t, hts_pos_t>> spans_;
};

}  // namespace

void haplotag(const Context& context) {
  Tagger tagger(context);
  tagger.pool_split_reads();
  tagger.write_tagged();
}

}  // namespace ccsflow::phase
