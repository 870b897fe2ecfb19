#pragma once

#include "lib/hts/record.hpp"

namespace ccsflow::bio {

/// The codes of C and G in a BAM's SEQ.
inline constexpr std::uint8_t kPackedC = 2;
inline constexpr std::uint8_t kPackedG = 4;

/// Steps through the Cs or the Gs of a read in the order in which it was sequenced, sixteen packed
/// bases at a time.
class BaseCursor {
 public:
  /// `base` is 'C' or 'G', as sequenced.
  BaseCursor(const bam1_t& read, char base)
      : bases_(bam_get_seq(&read)),
        length_(read.core.l_qseq),
        words_((length_ + 15) / 16),
        reverse_(bam_is_rev(&read)),
        reads_g_((base == 'G') != reverse_),
        word_(reverse_ ? words_ : -1) {}

  /// The position in SEQ of the base after the next `skipped`; -1 past the end.
  std::int32_t advance(std::uint32_t skipped) {
    for (std::uint32_t here = 0;
         (here = static_cast<std::uint32_t>(std::popcount(found_))) <= skipped;) {
      skipped -= here;
      word_ += reverse_ ? -1 : 1;
      if (word_ < 0 || word_ >= words_) return -1;
      load();
    }
    int bit = 0;
    for (std::uint32_t i = 0; i <= skipped; ++i) {
      bit = reverse_ ? std::countr_zero(found_) : 63 - std::countl_zero(found_);
      found_ ^= std::uint64_t{1} << bit;
    }
    return word_ * 16 + 15 - bit / 4;
  }

  /// Whether the base reads G in SEQ, so that its cytosine is on the other strand.
  bool reads_g() const { return reads_g_; }

  bool in_cpg(std::int32_t position) const {
    const std::int32_t partner = position + (reads_g_ ? -1 : 1);
    return partner >= 0 && partner < length_ &&
           bam_seqi(bases_, partner) == (reads_g_ ? kPackedC : kPackedG);
  }

 private:
  void load() {
    const std::uint8_t* bytes = bases_ + std::ptrdiff_t{8} * word_;
    const int left = length_ - word_ * 16;
    std::uint64_t word = 0;
    if (left >= 16) {
      word = load_bases(bytes);
    } else {
      for (int i = 0; i < left; ++i) {
        word |= static_cast<std::uint64_t>(bam_seqi(bytes, i)) << (60 - 4 * i);
      }
    }
    found_ = nonzero_bases(word ^ (kLowBitOfEachBase * (reads_g_ ? kPackedG : kPackedC))) ^
             kLowBitOfEachBase;
  }

  const std::uint8_t* bases_;
  std::int32_t length_;
  std::int32_t words_;
  bool reverse_;
  bool reads_g_;
  std::int32_t word_;
  std::uint64_t found_ = 0;
};

}  // namespace ccsflow::bio
