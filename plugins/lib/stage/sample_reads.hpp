#pragma once

#include "lib/base/skip_counts.hpp"
#include "lib/genome/reference.hpp"

namespace ccsflow::bio {

/// A batch of one of a sample's files, with every read in a read group and MM and ML so spelt.
class SampleReads {
 public:
  /// From a stage's "reads", "batch", kDropKineticsParameter and "sample", which replaces the
  /// sample of every read group unless it is empty.
  explicit SampleReads(const Context& context);

  /// The @RG, @PG and @CO lines.
  const std::string& header_text() const { return header_text_; }
  const BamReader& reader() const { return reader_; }
  const SkipCounts& skipped() const { return skipped_; }

  // These give null at the end.
  Record next_as_it_is();
  /// As an aligner needs it: each read once, in its original orientation, and without the tags of
  /// any earlier alignment or phasing.
  Record next_unaligned();

 private:
  BamReader reader_;
  bool drop_kinetics_;
  std::string header_text_;
  std::string added_group_;
  SkipCounts skipped_;
};

inline constexpr Parameter kDropKineticsParameter =
    flag("drop_kinetics", "Leave out the tags fi, fp, ri, rp, ip and pw");

/// An aligner's stage, with that parameter and the output for what next_unaligned leaves out.
inline Stage for_sample_reads(Stage stage) {
  stage.parameters.push_back(kDropKineticsParameter);
  stage.outputs.push_back(kSkippedOutput);
  return stage;
}

/// The header for these reads once they are aligned and sorted.
Header aligned_header(const Reference& reference, const SampleReads& reads, const char* stage,
                      const std::string& description);

/// Renumbers a record's contig for another header. Refuses one that is not the same there.
void move_to_header(bam1_t& read, const BamReader& from, const Header& to);

}  // namespace ccsflow::bio
