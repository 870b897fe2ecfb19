#pragma once

#include <vector>

#include "lib/hts/record.hpp"

namespace ccsflow::bio {

/// A stretch of an alignment with no insertion or deletion.
struct Block {
  hts_pos_t reference;
  std::int32_t query;
  std::int32_t length;

  hts_pos_t end() const { return reference + length; }
};

std::vector<Block> blocks_of(const bam1_t& read);

/// What one read shows at a site.
struct Observation {
  int allele = -1;  ///< an index into the alleles asked about; -1 if it shows none of them
  int quality = 0;  ///< Phred
};

class AlignedRead {
 public:
  explicit AlignedRead(Record record) : record_(std::move(record)), blocks_(blocks_of(*record_)) {}

  bam1_t& record() const { return *record_; }
  const std::vector<Block>& blocks() const { return blocks_; }
  hts_pos_t start() const {
    return blocks_.empty() ? record_->core.pos : blocks_.front().reference;
  }
  hts_pos_t end() const { return blocks_.empty() ? record_->core.pos : blocks_.back().end(); }

  /// Which of the single-base `alleles` the read has at `position`. Near an indel the aligner's
  /// choice is not trusted: the read is aligned again to each allele.
  Observation observe(std::string_view contig, hts_pos_t position, std::string_view alleles) const;

 private:
  std::vector<Block>::const_iterator block_at_or_after(hts_pos_t position) const;
  int quality_at(std::int32_t query) const;

  Record record_;
  std::vector<Block> blocks_;
};

}  // namespace ccsflow::bio
