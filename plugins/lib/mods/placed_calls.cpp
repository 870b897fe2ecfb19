#include "lib/mods/placed_calls.hpp"

#include <algorithm>

#include "lib/hts/alignment.hpp"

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

}  // namespace

std::span<const PlacedCall> PlacedRead::calls_in(std::int64_t first, std::int64_t stop) const {
  const auto from = [this](std::int64_t position) {
    return std::ranges::lower_bound(calls, position, {},
                                    [](const PlacedCall& c) { return std::int64_t{c.position}; });
  };
  return {from(first), from(stop)};
}

const char* CallPlacer::exclusion(const bam1_t& read) const {
  if (has_flag(read, BAM_FSECONDARY)) return "secondary records";
  if (has_flag(read, BAM_FDUP)) return "duplicates";
  if (!is_evidence(read)) return "unmapped, or without bases";
  if (read.core.qual < options_.mapq) return "with low mapping quality";
  if (options_.no_supplementary && has_flag(read, BAM_FSUPPLEMENTARY)) return "supplementary";
  if (!options_.draws(name_of(read))) return "outside the subsample";
  return options_.identity > 0 && identity_of(read) < options_.identity ? "with low identity"
                                                                        : nullptr;
}

PlacedRead* CallPlacer::place(const bam1_t& read) {
  const char* problem = exclusion(read);
  if (!problem) {
    const CallState state = read_cpg_calls(read, own_calls_);
    if (state != CallState::kPresent) problem = describe(state);
  }
  if (problem) {
    skipped_.add(problem);
    return nullptr;
  }
  const std::int64_t tag =
      options_.no_hap ? 0 : integer_tag(read, options_.hap_tag.c_str()).value_or(0);
  placed_.start = read.core.pos;
  placed_.end = bam_endpos(&read);
  placed_.reverse = bam_is_rev(&read);
  placed_.haplotype = static_cast<std::uint8_t>(tag == 1 || tag == 2 ? tag : 0);
  // Tags without PS, as from a trio, hold for the whole contig.
  placed_.phase_set =
      static_cast<std::uint32_t>(placed_.haplotype == 0 ? 0 : integer_tag(read, "PS").value_or(0));
  place_calls(read);
  return &placed_;
}

bool CallPlacer::is_reference_cpg(hts_pos_t c) const {
  return c < std::ssize(bases_) && bases_.compare(static_cast<std::size_t>(c), 2, "CG") == 0;
}

void CallPlacer::place_calls(const bam1_t& read) {
  const std::vector<Block> blocks = blocks_of(read);
  const hts_pos_t first = clipped_end(blocks.begin(), blocks.end(), options_.base_clip, true);
  const hts_pos_t end = clipped_end(blocks.rbegin(), blocks.rend(), options_.base_clip, false);
  const hts_pos_t shift = placed_.reverse ? 1 : 0;
  placed_.calls.clear();
  const auto record = [&](hts_pos_t position, std::uint8_t likelihood) {
    const hts_pos_t c = position - shift;
    if (c < 0 || (options_.refsites_only && !is_reference_cpg(c))) return;
    placed_.calls.push_back({static_cast<std::uint32_t>(c), likelihood});
  };
  hts_pos_t next = first;
  const auto fill_to = [&](hts_pos_t position) {
    for (; options_.refsites_all && next < position; ++next) record(next, 0);
    next = position + 1;
  };
  auto block = blocks.begin();
  for (const ModificationCall& call : own_calls_) {
    while (block != blocks.end() && block->query + block->length <= call.position) ++block;
    if (block == blocks.end()) break;
    const hts_pos_t position = block->reference + (call.position - block->query);
    if (call.position < block->query || position < first || position >= end) continue;
    fill_to(position);
    record(position, call.likelihood);
  }
  fill_to(end);
}

CallWalk::CallWalk(const Context& context)
    : context_(context),
      sample_(context),
      options_(parse_site_options({}, context.text(kSiteOptionsParameter.name))) {}

bool CallWalk::next_contig() {
  while (index_ >= 0 && next_record()) continue;
  index_ = reads().next_contig();
  if (index_ < 0) return false;
  contig_ = reads().contig_name(index_);
  placer_.reset();
  if (options_.covers(contig_)) {
    placer_.emplace(options_, options_.refsites_only ? reference().bases(contig_) : "", skipped_);
  }
  return true;
}

Record CallWalk::next_record() {
  reads().report_progress(context_);
  return reads().next_on(index_);
}

const PlacedRead* CallWalk::place(const bam1_t& read) {
  PlacedRead* placed = placer_ ? placer_->place(read) : nullptr;
  if (placed && options_.prob_cf > 0) {
    std::erase_if(placed->calls, [this](const PlacedCall& c) {
      return !is_clear(c.likelihood, options_.prob_cf);
    });
  }
  return placed;
}

}  // namespace ccsflow::bio
