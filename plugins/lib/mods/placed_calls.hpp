#pragma once

// The 5mC calls of aligned reads, at their positions in the reference.

#include "lib/base/skip_counts.hpp"
#include "lib/genome/aligned_sample.hpp"
#include "lib/mods/modifications.hpp"
#include "lib/mods/site_options.hpp"

namespace ccsflow::bio {

struct PlacedCall {
  std::uint32_t position;  ///< of the CpG's C on the forward strand
  std::uint8_t likelihood;

  bool methylated() const { return likelihood >= 128; }
};

struct PlacedRead {
  hts_pos_t start = 0;
  hts_pos_t end = 0;
  bool reverse = false;
  std::uint8_t haplotype = 0;  ///< 1 or 2, or else 0
  std::uint32_t phase_set = 0;
  std::vector<PlacedCall> calls{};  ///< ascending

  /// The calls from `first` up to, but not at, `stop`.
  std::span<const PlacedCall> calls_in(std::int64_t first, std::int64_t stop) const;
};

/// Places the calls of one contig's reads.
class CallPlacer {
 public:
  /// `bases` is needed only for the options about reference sites.
  CallPlacer(const SiteOptions& options, std::string bases, SkipCounts& skipped)
      : options_(options), bases_(std::move(bases)), skipped_(skipped) {}

  /// Null, and counted as skipped, if the record does not count. Valid until the next call.
  PlacedRead* place(const bam1_t& read);

 private:
  const char* exclusion(const bam1_t& read) const;
  bool is_reference_cpg(hts_pos_t c) const;
  void place_calls(const bam1_t& read);

  const SiteOptions& options_;
  std::string bases_;
  SkipCounts& skipped_;
  ModificationCalls own_calls_;
  PlacedRead placed_;
};

/// Walks a stage's "reads" against its "reference", under its kSiteOptionsParameter, so that it
/// sees the calls that call_freq counts.
class CallWalk {
 public:
  explicit CallWalk(const Context& context);

  /// Moves to the next contig that has reads.
  bool next_contig();
  const std::string& contig() const { return contig_; }
  /// Null at the contig's end.
  Record next_record();
  /// Without the calls that the options find too unclear to count.
  const PlacedRead* place(const bam1_t& read);

  SortedReads& reads() { return sample_.reads; }
  const fs::path& path() const { return sample_.reads.path(); }
  const Reference& reference() const { return sample_.reference; }

 private:
  const Context& context_;
  AlignedSample sample_;
  SiteOptions options_;
  SkipCounts skipped_;
  int index_ = -1;
  std::string contig_;
  std::optional<CallPlacer> placer_;
};

}  // namespace ccsflow::bio
