#pragma once

#include "lib/base/text_file.hpp"
#include "lib/mods/paired_sites.hpp"

namespace ccsflow::dss {

/// DSS ignores contig names where it filters and joins sites, and knows nothing of phase sets. So
/// the segments are laid end to end on made-up contigs, with gaps that nothing reaches across.
class Layout {
 public:
  /// Each of `segments` runs from its first to its last site. `sites` is how many DSS will test.
  Layout(const std::vector<bio::Segment>& segments, std::int64_t span, std::size_t sites);

  /// Writes one group's counts. `parts` are segments of the layout, or parts of them, in order.
  void write(const bio::fs::path& path, const std::vector<bio::Segment>& parts,
             std::size_t group) const;

  /// The segment and true position; nothing for a place in a further copy.
  std::optional<std::pair<std::uint32_t, std::uint32_t>> locate(double contig,
                                                                double position) const;

 private:
  using Place = std::pair<std::int64_t, std::int64_t>;

  const std::vector<bio::Segment>& segments_;
  std::vector<Place> starts_;
};

}  // namespace ccsflow::dss
