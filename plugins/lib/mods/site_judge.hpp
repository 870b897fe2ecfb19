#pragma once

#include <array>
#include <map>
#include <string>

#include "lib/mods/call_rules.hpp"
#include "lib/mods/placed_calls.hpp"

namespace ccsflow::bio {

/// Counts of the reads on the forward and on the reverse strand.
using ByStrand = std::array<int, 2>;

/// Whether a CpG that the reference lacks is the sample's own, and not made by read errors, when
/// `showing` of the `covering` reads have it.
bool is_real_cpg(ByStrand showing, ByStrand covering, bool nanopore);

/// Finds the sites of one contig: the reference's CpGs, and those that the sample really has.
class SiteJudge {
 public:
  /// `bases` may be empty. Where the reference is not known, any read's CpG is a site.
  SiteJudge(std::string bases, const CallRules& rules) : bases_(std::move(bases)), rules_(rules) {}

  bool is_reference_cpg(std::int64_t position) const {
    return position + 1 < std::ssize(bases_) && base(position) == 'C' && base(position + 1) == 'G';
  }
  /// Whether the reference shows that there is no CpG here.
  bool lacks_cpg(std::int64_t position) const;

  /// Reads come in order of alignment, with all their calls in `calls`.
  void add(const PlacedRead& read);
  /// Judges the positions before `limit`, which no later read may reach.
  void settle(std::int64_t limit);
  /// The settled sites in a range.
  std::span<const std::uint32_t> sites(std::int64_t first, std::int64_t end) const;

 private:
  struct Span {
    std::uint32_t start;
    std::uint32_t end;
    bool reverse;
  };

  char base(std::int64_t position) const {
    return position < std::ssize(bases_) ? bases_[static_cast<std::size_t>(position)] : 'N';
  }
  bool accepts(std::uint32_t position, ByStrand showing) const;

  std::string bases_;
  const CallRules& rules_;
  std::map<std::uint32_t, ByStrand> candidates_;
  std::vector<Span> spans_;  ///< of the reads that reach past what is settled
  std::int64_t settled_ = 0;
  std::vector<std::uint32_t> sites_;
};

}  // namespace ccsflow::bio
