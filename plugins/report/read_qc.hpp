#pragma once

#include "lib/mods/placed_calls.hpp"
#include "report/content.hpp"

namespace ccsflow::report {

/// How many values fall on each whole number.
using Histogram = std::map<std::int64_t, double>;

/// The length at which the longer items reach `share` of the total.
double length_at_share(const Histogram& lengths, double share);

/// Sums up one sample's reads and calls.
class ReadQc {
 public:
  explicit ReadQc(const bio::SortedReads& reads);

  /// Records come in order of position.
  void add(const bam1_t& record, const bio::PlacedRead* placed);
  /// Ends the adding.
  Section section();
  std::string tagged_share() const { return percent(tagged_, mapped_); }

 private:
  void add_depth(const bam1_t& record);
  void end_contig();

  const bio::SortedReads& reads_;
  double genome_ = 0;
  double primary_ = 0;
  double mapped_ = 0;
  double tagged_ = 0;
  double with_calls_ = 0;
  double bases_ = 0;
  double aligned_bases_ = 0;
  double covered_bases_ = 0;
  Histogram lengths_;
  Histogram depths_;
  std::array<double, 256> likelihoods_{};

  int contig_ = -1;
  std::map<hts_pos_t, double> windows_;  ///< the contig's aligned bases in each
};

}  // namespace ccsflow::report
