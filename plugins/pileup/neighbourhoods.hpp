#pragma once

#include <functional>
#include <span>

#include "lib/learning/gru/architecture.hpp"

namespace ccsflow::pileup {

using ccsmeth::kHistogramBins;
using ccsmeth::kWindowSites;
using ccsmeth::SiteWindow;

/// Builds the site-level model's input for a run of sites. Only real ends are padded, so the
/// windows do not depend on how the sites are batched.
class Neighbourhoods {
 public:
  /// A site with fewer calls is counted, not modelled, and is nobody's neighbour.
  static constexpr std::size_t kMinCalls = 4;
  using Sink =
      std::function<void(std::span<const SiteWindow> windows, std::span<const std::size_t> labels)>;

  explicit Neighbourhoods(Sink sink) : sink_(std::move(sink)) {}

  /// `label` comes back with the site's window.
  void add(std::int64_t position, std::span<const std::uint8_t> calls, std::size_t label);
  /// Ends the run, as the end of a contig or of a phase set does.
  void close();

 private:
  struct Entry {
    std::int64_t position;
    std::size_t label = 0;
    std::array<float, kHistogramBins> histogram{};
  };

  void pad(std::int64_t position);
  void flush();

  Sink sink_;
  std::vector<Entry> entries_;
  std::vector<SiteWindow> windows_;
};

}  // namespace ccsflow::pileup
