#pragma once

#include <deque>
#include <functional>

#include "lib/genome/targets.hpp"
#include "lib/hts/alignment.hpp"
#include "lib/mods/read_summary.hpp"
#include "lib/mods/site_judge.hpp"

namespace ccsflow::bio {

/// Turns the sorted records of one contig into placed reads, with every filter applied. This is the
/// one place that decides which reads and calls count. Whether a position is a site depends on all
/// the reads there, so each read is held until the records have passed its end.
class CallPlacer {
 public:
  using Sink = std::function<void(const PlacedRead&)>;

  /// `bases` is the contig's, or empty without a reference. Only sites on target are kept.
  CallPlacer(std::string bases, const ContigTargets& targets, const CallRules& rules,
             ReadSummary& summary, Sink sink)
      : targets_(targets),
        rules_(rules),
        summary_(summary),
        judge_(std::move(bases), rules),
        sink_(std::move(sink)) {}

  void add(Record record);
  void finish() { release_before(HTS_POS_MAX); }

 private:
  struct Held {
    AlignedRead alignment;
    PlacedRead placed;
    /// The aligned bases that count, which --base_clip narrows.
    hts_pos_t first = 0;
    hts_pos_t end = 0;
  };

  const char* exclusion(const bam1_t& record, std::uint64_t molecule) const;
  Outcome outcome_of(CpgCall call) const;
  void place_calls(Held& read) const;
  void keep_sites(Held& read);
  void release_before(hts_pos_t limit);

  const ContigTargets& targets_;
  const CallRules& rules_;
  ReadSummary& summary_;
  SiteJudge judge_;
  Sink sink_;
  ReadCalls decoded_;
  std::deque<Held> held_;
};

}  // namespace ccsflow::bio
