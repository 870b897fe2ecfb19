#pragma once

#include "lib/hts/alignment.hpp"
#include "lib/pores/hmm/signal_fit.hpp"

namespace ccsflow::nanopore {

/// Sites too close to be told apart, and the signal around them.
struct SiteGroup {
  static constexpr std::size_t kFlank = 10;

  std::size_t first_site;  ///< in SignalRead::sites
  std::size_t site_count;
  /// The events at kFlank before the first site and after the last. On the reverse strand the first
  /// is the later one.
  std::int32_t first_event;
  std::int32_t last_event;
};

/// An alignment with its signal. A place is an index into `reference`.
struct SignalRead {
  bio::Record record;
  std::string contig{};
  std::string reference{};  ///< the forward strand, from record->core.pos to the alignment's end
  std::vector<bio::Block> blocks{};
  std::string bases{};  ///< all the basecalls as sequenced, with any that the record has clipped
  std::int32_t clipped = 0;  ///< how many of them the record lacks before its SEQ

  std::vector<float> current{};  ///< picoamperes
  double sampling_rate = 0;
  SignalFit fit{};

  std::vector<std::size_t> sites{};  ///< the place at which each of the motif's sites starts
  std::vector<SiteGroup> groups{};   ///< those that can be scored, which leaves some sites out

  bool is_reverse() const { return bam_is_rev(record.get()); }
  /// The place of a site's modified base on this read's strand.
  std::size_t modified_place(std::size_t site, const Motif& motif) const;
  /// Where in the record's SEQ the base aligned to a place is; nothing if it is deleted.
  std::optional<std::int32_t> query_at(std::size_t place) const;
  /// The event at which the k-mer that starts at `place` was read, by way of the basecalls. Nothing
  /// near the ends of the read.
  std::optional<std::int32_t> event_at(std::size_t place) const;
  /// The rank of the k-mer that passed the pore for each place of `forward`, a part of `reference`
  /// that may have marked sites.
  std::vector<Rank> strand_ranks(const PoreTable& table, std::string_view forward) const;
};

/// Fills in `sites` and `groups`.
void find_sites(SignalRead& read, const Motif& motif);

/// Aligns the events to the reference itself. `marked` is read.reference, with Motif::marked at any
/// sites to be taken as modified. Gives the events of the k-mer that starts at each place, which on
/// the reverse strand come in falling order; empty on failure.
std::vector<EventRange> align_to_reference(const SignalRead& read, const PoreTable& table,
                                           std::string_view marked);

/// For each site, whether the record's MM and ML call it modified; nothing where they do not say.
std::vector<std::optional<bool>> tagged_states(const SignalRead& read, const Motif& motif);

}  // namespace ccsflow::nanopore
