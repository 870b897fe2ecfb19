#pragma once

// What the signal network sees of a site.

#include <array>

#include "lib/pores/signal_read.hpp"
#include "nanopore_lab/network.hpp"

namespace ccsflow::nanopore {

inline constexpr std::size_t kWindowBases = 17;
inline constexpr std::size_t kWindowSamples = 360;
inline constexpr std::size_t kWindowSequence = kWindowBases * SignalDesign::kBaseFeatures;

/// The bases' features, and then the samples, both centred on the site and in the order in which
/// they passed the pore. Samples beyond those bases are 0.
using SiteWindow = std::array<float, kWindowSequence + kWindowSamples>;
/// On disk, a window is followed by its chemistry_mark.
inline constexpr std::size_t kExampleWidth = std::tuple_size_v<SiteWindow> + 1;

/// Aligns a read's signal to its unmodified reference, so that no label can leak into a window.
class ReadWindows {
 public:
  ReadWindows(const SignalRead& read, const PoreTable& base_table, const Motif& motif);

  /// Nothing near an end of the alignment or an N.
  std::optional<SiteWindow> window(std::size_t site) const;

 private:
  float normalised(std::uint32_t sample) const;

  const SignalRead& read_;
  const Motif& motif_;
  std::size_t k_;
  std::vector<EventRange> events_;
};

/// The letters of a window whose k-mers hold its site, with every site marked.
std::string window_context(std::span<const float> window, const PoreTable& table);

/// Adds the middle of a window, as much as `design` takes.
void add_window(std::span<const float> window, const SignalDesign& design, Batch& batch);

/// Tells tables apart whose windows must not be mixed.
std::string chemistry_of(const PoreTable& table);
/// The same as a number.
float chemistry_mark(const PoreTable& table);

}  // namespace ccsflow::nanopore
