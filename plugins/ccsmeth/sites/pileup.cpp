#include "ccsmeth/sites/pileup.hpp"

#include <algorithm>
#include <boost/sort/spreadsort/integer_sort.hpp>

namespace ccsflow::ccsmeth {
namespace {

using namespace bio;

constexpr hts_pos_t kWindow = 50'000;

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

}  // namespace

Pileup::Pileup(const SiteOptions& options, std::string bases, SkipCounts& skipped,
               std::function<void(const Site&)> emit)
    : options_(options), bases_(std::move(bases)), skipped_(skipped), emit_(std::move(emit)) {}

const char* Pileup::exclusion(const bam1_t& read) const {
  if (has_flag(read, BAM_FSECONDARY)) return "secondary records";
  if (has_flag(read, BAM_FDUP)) return "duplicates";
  if (!is_evidence(read)) return "unmapped, or without bases";
  if (read.core.qual < options_.mapq) return "with low mapping quality";
  if (options_.no_supplementary && has_flag(read, BAM_FSUPPLEMENTARY)) return "supplementary";
  return options_.identity > 0 && identity_of(read) < options_.identity ? "with low identity"
                                                                        : nullptr;
}

bool Pileup::add(const bam1_t& read) {
  const char* problem = exclusion(read);
  if (!problem) {
    const CallState state = read_cpg_calls(read, read_calls_);
    if (state != CallState::kPresent) problem = describe(state);
  }
  if (problem) {
    skipped_.add(problem);
    return false;
  }
  // A reverse read's first call may move one base to the left of where it starts.
  if (read.core.pos > emitted_to_ + kWindow) emit_before(read.core.pos - 1);
  const std::int64_t tag =
      options_.no_hap ? 0 : integer_tag(read, options_.hap_tag.c_str()).value_or(0);
  const auto haplotype = static_cast<std::uint8_t>(tag == 1 || tag == 2 ? tag : 0);
  // Tags without PS, as from a trio, hold for the whole contig.
  const auto phase_set =
      static_cast<std::uint32_t>(haplotype == 0 ? 0 : integer_tag(read, "PS").value_or(0));
  if (haplotype != 0) spans_.push_back({read.core.pos - 1, bam_endpos(&read), phase_set});
  place_calls(read, haplotype, phase_set);
  return !read_calls_.empty();
}

bool Pileup::is_reference_cpg(hts_pos_t c) const {
  return c >= 0 && c < std::ssize(bases_) &&
         bases_.compare(static_cast<std::size_t>(c), 2, "CG") == 0;
}

void Pileup::place_calls(const bam1_t& read, std::uint8_t haplotype, std::uint32_t phase_set) {
  const std::vector<Block> blocks = blocks_of(read);
  const hts_pos_t first = clipped_end(blocks.begin(), blocks.end(), options_.base_clip, true);
  const hts_pos_t end = clipped_end(blocks.rbegin(), blocks.rend(), options_.base_clip, false);
  const hts_pos_t shift = bam_is_rev(&read) ? 1 : 0;
  const auto record = [&](hts_pos_t position, std::uint8_t likelihood) {
    const hts_pos_t c = position - shift;
    if (c < 0 || (options_.refsites_only && !is_reference_cpg(c))) return;
    calls_.push_back(
        {options_.no_comb ? 2 * position + shift : 2 * c, phase_set, haplotype, likelihood});
  };
  hts_pos_t next = first;
  const auto fill_to = [&](hts_pos_t position) {
    for (; options_.refsites_all && next < position; ++next) record(next, 0);
    next = position + 1;
  };
  auto block = blocks.begin();
  for (const ModificationCall& call : read_calls_) {
    while (block != blocks.end() && block->query + block->length <= call.position) ++block;
    if (block == blocks.end()) break;
    const hts_pos_t position = block->reference + (call.position - block->query);
    if (call.position < block->query || position < first || position >= end) continue;
    fill_to(position);
    record(position, call.likelihood);
  }
  fill_to(end);
}

std::int64_t Pileup::leading_set(hts_pos_t position) const {
  std::map<std::uint32_t, int> depths;
  for (const TaggedSpan& span : spans_) {
    if (span.start <= position && position < span.end) ++depths[span.phase_set];
  }
  if (depths.empty()) return kNoPhaseSet;
  return std::ranges::max_element(depths, {}, [](const auto& entry) { return entry.second; })
      ->first;
}

void Pileup::emit_before(hts_pos_t limit) {
  const auto complete = std::partition(
      calls_.begin(), calls_.end(), [limit](const Call& call) { return call.place >= 2 * limit; });
  boost::sort::spreadsort::integer_sort(
      complete, calls_.end(), [](const Call& call, unsigned bits) { return call.place >> bits; },
      [](const Call& a, const Call& b) { return a.place < b.place; });
  const bool one_set = std::ranges::all_of(
      spans_, [&](const TaggedSpan& span) { return span.phase_set == spans_[0].phase_set; });
  Site site;
  for (auto call = complete; call != calls_.end();) {
    const std::int64_t place = call->place;
    site.position = place / 2;
    site.reverse = place % 2 != 0;
    site.phase_set = kNoPhaseSet;
    for (auto& calls : site.calls) calls.clear();
    const std::int64_t set =
        one_set && !spans_.empty() ? spans_[0].phase_set : leading_set(site.position);
    for (; call != calls_.end() && call->place == place; ++call) {
      site.calls[0].push_back(call->likelihood);
      if (call->haplotype == 0 || call->phase_set != set) continue;
      site.calls.at(call->haplotype).push_back(call->likelihood);
      site.phase_set = call->phase_set;
    }
    emit_(site);
  }
  calls_.erase(complete, calls_.end());
  std::erase_if(spans_, [limit](const TaggedSpan& span) { return span.end <= limit; });
  emitted_to_ = limit;
}

}  // namespace ccsflow::ccsmeth
