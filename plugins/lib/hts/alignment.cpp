#include "lib/hts/alignment.hpp"

#include <edlib.h>

#include <algorithm>
#include <limits>

namespace ccsflow::bio {
namespace {

constexpr hts_pos_t kCleanFlank = 5;
constexpr hts_pos_t kRealignedFlank = 12;
constexpr std::int32_t kLongestRealigned = 200;
constexpr int kQualityIfAbsent = 20;
constexpr int kBestRealignedQuality = 15;

int edit_distance(const std::string& a, const std::string& b) {
  const EdlibAlignResult result = edlibAlign(a.data(), static_cast<int>(a.size()), b.data(),
                                             static_cast<int>(b.size()), edlibDefaultAlignConfig());
  edlibFreeAlignResult(result);
  return result.editDistance;
}

}  // namespace

std::vector<Block> blocks_of(const bam1_t& read) {
  std::vector<Block> blocks;
  hts_pos_t reference = read.core.pos;
  std::int32_t query = 0;
  for (const std::uint32_t operation : cigar_of(read)) {
    const auto length = static_cast<std::int32_t>(bam_cigar_oplen(operation));
    const int consumes = bam_cigar_type(bam_cigar_op(operation));
    if (consumes == 3 && length > 0) {
      const bool continues = !blocks.empty() && blocks.back().end() == reference &&
                             blocks.back().query + blocks.back().length == query;
      if (!continues) blocks.push_back({reference, query, 0});
      blocks.back().length += length;
    }
    if ((consumes & 1) != 0) query += length;
    if ((consumes & 2) != 0) reference += length;
  }
  if (query != read.core.l_qseq) blocks.clear();
  return blocks;
}

std::vector<Block>::const_iterator AlignedRead::block_at_or_after(hts_pos_t position) const {
  return std::ranges::upper_bound(blocks_, position, {}, &Block::end);
}

int AlignedRead::quality_at(std::int32_t query) const {
  const std::uint8_t quality = bam_get_qual(record_.get())[query];
  return quality == 0xFF ? kQualityIfAbsent : quality;
}

Observation AlignedRead::observe(std::string_view contig, hts_pos_t position,
                                 std::string_view alleles) const {
  if (position < start() || position >= std::min<hts_pos_t>(end(), std::ssize(contig))) return {};
  const std::uint8_t* bases = bam_get_seq(record_.get());
  const auto query_at = [](const Block& block, hts_pos_t place) {
    return block.query + static_cast<std::int32_t>(
                             std::clamp<hts_pos_t>(place - block.reference, 0, block.length - 1));
  };
  const Block& block = *block_at_or_after(position);
  const std::int32_t query = query_at(block, position);
  if (position - kCleanFlank >= block.reference && position + kCleanFlank < block.end()) {
    const std::size_t allele = alleles.find(seq_nt16_str[bam_seqi(bases, query)]);
    return allele == alleles.npos ? Observation{}
                                  : Observation{static_cast<int>(allele), quality_at(query)};
  }

  // The window ends on aligned bases.
  hts_pos_t first = std::max(start(), position - kRealignedFlank);
  hts_pos_t last = std::min({end() - 1, position + kRealignedFlank, std::ssize(contig) - 1});
  auto left = block_at_or_after(first);
  if (left->reference > first) first = (--left)->end() - 1;
  const auto right = block_at_or_after(last);
  last = std::max(last, right->reference);
  const std::int32_t from = query_at(*left, first);
  const std::int32_t to = query_at(*right, last);
  if (to - from > kLongestRealigned || last - first > kLongestRealigned) return {};

  std::string piece;
  for (std::int32_t i = from; i <= to; ++i) piece += seq_nt16_str[bam_seqi(bases, i)];
  std::string window(
      contig.substr(static_cast<std::size_t>(first), static_cast<std::size_t>(last - first + 1)));
  Observation best{-1, std::min(quality_at(query), kBestRealignedQuality)};
  int least = std::numeric_limits<int>::max();
  for (std::size_t allele = 0; allele < alleles.size(); ++allele) {
    window[static_cast<std::size_t>(position - first)] = alleles[allele];
    const int distance = edit_distance(piece, window);
    if (distance <= least) best.allele = distance < least ? static_cast<int>(allele) : -1;
    least = std::min(least, distance);
  }
  return best;
}

}  // namespace ccsflow::bio
