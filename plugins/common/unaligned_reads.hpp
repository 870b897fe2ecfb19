#pragma once

#include "common/reference.hpp"

namespace ccsflow::bio {

/// A batch of a BAM as an aligner needs it: each read once, in its original orientation, in a read
/// group, and without the tags of any earlier alignment or phasing.
class UnalignedReads {
 public:
  /// `sample` replaces the sample of every read group, unless it is empty.
  UnalignedReads(const fs::path& path, const std::string& batch, const std::string& sample);

  /// The @RG, @PG and @CO lines.
  const std::string& header_text() const { return header_text_; }
  /// Null at the end.
  Record next();

  double fraction_read() const { return reader_.fraction_read(); }
  const SkipCounts& skipped() const { return skipped_; }

 private:
  BamReader reader_;
  std::string header_text_;
  std::string added_group_;
  SkipCounts skipped_;
};

/// The header for these reads once they are aligned and sorted.
Header aligned_header(const Reference& reference, const UnalignedReads& reads, const char* stage,
                      const std::string& description);

}  // namespace ccsflow::bio
