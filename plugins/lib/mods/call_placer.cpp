#include "lib/mods/call_placer.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "lib/hts/haplotype_tags.hpp"
#include "lib/hts/molecule.hpp"
#include "lib/mods/base_cursor.hpp"

namespace ccsflow::bio {
namespace {

double identity_of(const bam1_t& read) {
  double matches = 0;
  double columns = 0;
  for (const std::uint32_t operation : cigar_of(read)) {
    const std::uint32_t kind = bam_cigar_op(operation);
    if (kind == BAM_CMATCH || kind == BAM_CEQUAL) matches += bam_cigar_oplen(operation);
    if (kind != BAM_CSOFT_CLIP && kind != BAM_CHARD_CLIP) columns += bam_cigar_oplen(operation);
  }
  return columns > 0 ? matches / columns : 0;
}

/// The reference position that lies `count` aligned bases in from one end.
template <typename Iterator>
hts_pos_t clipped_end(Iterator block, Iterator end, int count, bool from_left) {
  for (; block != end; count -= block->length, ++block) {
    if (count < block->length) return from_left ? block->reference + count : block->end() - count;
  }
  return from_left ? HTS_POS_MAX : 0;
}

/// Why a read that spans a site has no call there.
Outcome missing_call(const AlignedRead& read, hts_pos_t position, bool reverse) {
  const auto block = std::ranges::upper_bound(read.blocks(), position, {}, &Block::end);
  if (block == read.blocks().end() || position < block->reference) return Outcome::kDeleted;
  const hts_pos_t query = block->query + position - block->reference;
  const bool has_cytosine =
      bam_seqi(bam_get_seq(&read.record()), query) == (reverse ? kPackedG : kPackedC);
  return has_cytosine ? Outcome::kNoCall : Outcome::kOtherBase;
}

}  // namespace

const char* CallPlacer::exclusion(const bam1_t& record, std::uint64_t molecule) const {
  const SiteOptions& options = rules_.options;
  if (has_flag(record, BAM_FSECONDARY)) return "secondary records";
  if (has_flag(record, BAM_FDUP)) return "duplicates";
  if (!is_evidence(record) || record.core.n_cigar == 0) return "unmapped, or without bases";
  if (is_duplex_parent(record)) return "parents of duplex reads";
  if (!options.as_ccsmeth() && is_below_hifi(record)) return "not of HiFi quality";
  if (record.core.qual < options.mapq) return "with low mapping quality";
  if (options.no_supplementary && has_flag(record, BAM_FSUPPLEMENTARY)) return "supplementary";
  if (!in_subsample(molecule, options.fraction, options.seed)) return "outside the subsample";
  if (options.identity > 0 && identity_of(record) < options.identity) return "with low identity";
  return nullptr;
}

void CallPlacer::add(Record record) {
  const std::string_view name = name_of(*record);
  PlacedRead placed{.molecule = XXH3_64bits(name.data(), name.size())};
  const char* problem = exclusion(*record, placed.molecule);
  if (!problem) {
    const CallState state = decode_calls(*record, rules_.bare, decoded_);
    summary_.uncounted.insert(decoded_.uncounted.begin(), decoded_.uncounted.end());
    if (state != CallState::kPresent) problem = describe(state);
    if (is_primary(*record)) ++(problem ? summary_.without_calls : summary_.with_calls);
  }
  if (problem) {
    ++summary_.skipped[problem];
    return;
  }
  // A reverse read's first call may belong to a C just before its alignment.
  const hts_pos_t before_start = std::max<hts_pos_t>(record->core.pos - 1, 0);
  release_before(before_start);

  placed.reverse = bam_is_rev(record.get());
  placed.start = static_cast<std::uint32_t>(before_start);
  placed.end = static_cast<std::uint32_t>(bam_endpos(record.get()));
  placed.has_hydroxy = decoded_.has_hydroxy && rules_.three_way;
  if (decoded_.has_hydroxy && !rules_.three_way) summary_.uncounted.emplace("5hmC");
  summary_.has_hydroxy = summary_.has_hydroxy || placed.has_hydroxy;
  if (!rules_.options.no_hap) {
    const HaplotypeTags tags = haplotype_tags(*record, rules_.options.hap_tag.c_str());
    placed.haplotype = tags.haplotype;
    placed.phase_set = tags.phase_set;
    summary_.other_haplotypes += tags.other_haplotype ? 1 : 0;
  }
  Held& read = held_.emplace_back(Held{AlignedRead(std::move(record)), std::move(placed)});
  place_calls(read);
  judge_.add(read.placed);
}

Outcome CallPlacer::outcome_of(CpgCall call) const {
  if (!rules_.three_way) call.hydroxy = call.other = 0;
  const int confidence = call.confidence();
  if (confidence < rules_.options.filter_threshold * kCertain ||
      !is_clear(call.likelihood(), rules_.options.prob_cf)) {
    return Outcome::kFailed;
  }
  if (confidence == call.methyl) return Outcome::kMethylated;
  if (confidence == call.hydroxy) return Outcome::kHydroxymethylated;
  return confidence == call.other ? Outcome::kOtherModification : Outcome::kCanonical;
}

void CallPlacer::place_calls(Held& read) const {
  const std::vector<Block>& blocks = read.alignment.blocks();
  const auto clip = static_cast<int>(rules_.options.base_clip);
  read.first = clipped_end(blocks.begin(), blocks.end(), clip, true);
  read.end = clipped_end(blocks.rbegin(), blocks.rend(), clip, false);
  read.placed.calls.reserve(decoded_.cpgs.size());
  auto block = blocks.begin();
  for (const CpgCall& call : decoded_.cpgs) {
    while (block != blocks.end() && block->query + block->length <= call.position) ++block;
    if (block == blocks.end()) break;
    const hts_pos_t aligned_to = block->reference + (call.position - block->query);
    if (call.position < block->query || aligned_to < read.first || aligned_to >= read.end) continue;
    hts_pos_t site = aligned_to - (call.reads_g ? 1 : 0);
    if (site < 0) continue;
    // Where a deletion makes the CpG, its C ends the block before, and both strands meet there.
    const bool after_deletion = call.reads_g && call.position == block->query &&
                                block != blocks.begin() &&
                                std::prev(block)->query + std::prev(block)->length == block->query;
    if (after_deletion && !rules_.options.as_ccsmeth() && judge_.lacks_cpg(site) &&
        judge_.lacks_cpg(std::prev(block)->end() - 1)) {
      site = std::prev(block)->end() - 1;
    }
    if (!targets_.holds(site)) continue;
    read.placed.calls.push_back(
        {static_cast<std::uint32_t>(site), call.likelihood(), outcome_of(call), call.reads_g,
         static_cast<std::uint8_t>(read.placed.has_hydroxy ? call.hydroxy / 2 : 0)});
  }
}

/// Drops the calls that are not at sites, and gives each site that the read spans an outcome.
void CallPlacer::keep_sites(Held& read) {
  PlacedRead& placed = read.placed;
  const std::vector<PlacedCall> all = std::exchange(placed.calls, {});
  placed.calls.reserve(all.size());
  auto call = all.begin();
  std::size_t at_sites = 0;
  const auto keep = [&](const PlacedCall& one) {
    (one.usable() ? placed.calls : placed.unused).push_back(one);
    ++summary_.outcomes.at(static_cast<std::size_t>(one.outcome));
  };
  for (const std::uint32_t site : judge_.sites(placed.start, placed.end)) {
    if (!targets_.holds(site)) continue;
    while (call != all.end() && call->position < site) ++call;
    const bool called = call != all.end() && call->position == site;
    for (; call != all.end() && call->position == site; ++call, ++at_sites) {
      keep(*call);
      ++summary_.likelihoods.at(call->likelihood);
    }
    const hts_pos_t cytosine = hts_pos_t{site} + (placed.reverse ? 1 : 0);
    if (called || cytosine < read.first || cytosine >= read.end) continue;
    const Outcome outcome = rules_.options.refsites_all
                                ? Outcome::kCanonical
                                : missing_call(read.alignment, cytosine, placed.reverse);
    keep({site, 0, outcome, placed.reverse});
  }
  summary_.calls_off_sites += all.size() - at_sites;
}

void CallPlacer::release_before(hts_pos_t limit) {
  if (held_.empty() || held_.front().placed.end > limit) return;
  judge_.settle(limit);
  for (; !held_.empty() && held_.front().placed.end <= limit; held_.pop_front()) {
    keep_sites(held_.front());
    sink_(held_.front().placed);
  }
}

}  // namespace ccsflow::bio
