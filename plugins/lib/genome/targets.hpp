#pragma once

#include "lib/genome/intervals.hpp"

namespace ccsflow::bio {

/// A region is measured only if this much of it is on target, since a smaller part need not be like
/// the whole. The edge of an imprinted interval is often methylated on both copies, and alone would
/// look like a gain.
inline constexpr double kMinShareOnTarget = 0.9;

/// From `start`, counted from 0, up to but not at `end`.
struct Span {
  std::int64_t start;
  std::int64_t end;
};

/// The parts of one contig that a run works on. Without further word, that is all of it.
class ContigTargets {
 public:
  ContigTargets() = default;
  /// Joins the spans that overlap or touch.
  explicit ContigTargets(std::vector<Span> spans);

  /// Ascending and apart.
  const std::vector<Span>& spans() const { return spans_; }
  /// How many bases of the range are on target.
  std::int64_t bases_in(std::int64_t start, std::int64_t end) const;
  bool overlaps(std::int64_t start, std::int64_t end) const;
  bool holds(std::int64_t position) const { return overlaps(position, position + 1); }
  /// The span that has the whole range, if one does.
  std::optional<Span> around(std::int64_t start, std::int64_t end) const;

 private:
  /// The spans that end after a position.
  std::span<const Span> from(std::int64_t position) const;

  std::vector<Span> spans_{{0, INT64_MAX}};
};

/// The parts of a genome that a run works on. Contigs are named exactly as in the genome.
class Targets {
 public:
  explicit Targets(const std::vector<Interval>& intervals);
  /// The BED that a stage has as `input`, or the whole genome if it has none.
  explicit Targets(const Context& context, const char* input = "targets");

  bool is_whole_genome() const { return contigs_.empty(); }
  const ContigTargets& on(std::string_view contig) const;

 private:
  std::map<std::string, ContigTargets, std::less<>> contigs_;
};

}  // namespace ccsflow::bio
