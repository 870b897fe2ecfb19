#include "cohort/components.hpp"

#include <random>

namespace ccsflow::cohort {
namespace {

struct VariableWindow {
  double excess;      ///< its variance beyond sampling noise, so that thin coverage wins no place
  Values deviations;  ///< from the mean; 0 for a sample that lacks reads
};

std::optional<VariableWindow> variation_in(const Cohort::Blocks& blocks, std::size_t place) {
  constexpr double kMinCoveredShare = 0.6;
  double covered = 0;
  double sum = 0;
  for (const ProfileBlock& sample : blocks) {
    if (!sample[place].all.is_usable()) continue;
    ++covered;
    sum += sample[place].all.level;
  }
  if (covered < std::max(2.0, kMinCoveredShare * static_cast<double>(blocks.size()))) {
    return std::nullopt;
  }
  const double mean = sum / covered;
  VariableWindow window{0, Values(blocks.size())};
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const Measure& measure = blocks[i][place].all;
    if (!measure.is_usable()) continue;
    window.deviations[i] = measure.level - mean;
    window.excess += std::pow(window.deviations[i], 2) -
                     measure.sampling_variance() * mean * (1 - mean) * (1 - 1 / covered);
  }
  return window;
}

std::vector<VariableWindow> most_variable(const Cohort& cohort) {
  constexpr std::size_t kKept = 5000;
  const Tiles& tiles = cohort.tiles();
  std::vector<VariableWindow> kept;
  const auto shorten = [&] {
    std::ranges::stable_sort(kept, std::greater(), &VariableWindow::excess);
    if (kept.size() > kKept) kept.resize(kKept);
  };
  cohort.for_each_block(
      cohort.some_blocks(4 * kTypicalBlocks),
      [&](std::size_t block, const Cohort::Blocks& blocks) {
        std::vector<VariableWindow> windows;
        const TileRange range = tiles.block(block);
        // Every other window, so that none overlap.
        for (std::size_t window = range.first; window < range.end; window += 2) {
          if (!tiles.is_testable(window) || tiles.chromosome(window) != Chromosome::kAutosome) {
            continue;
          }
          if (auto found = variation_in(blocks, window % kBlockTiles)) {
            windows.push_back(std::move(*found));
          }
        }
        return windows;
      },
      [&](std::vector<VariableWindow>& windows) {
        std::ranges::move(windows, std::back_inserter(kept));
        if (kept.size() > 2 * kKept) shorten();
      });
  shorten();
  return kept;
}

/// By power iteration. Returns the direction, with the length of its eigenvalue.
Values leading_direction(const std::vector<VariableWindow>& windows, std::size_t samples) {
  constexpr int kMaxRounds = 300;
  std::mt19937 random(1);
  Values direction(samples);
  for (double& value : direction) value = static_cast<double>(random()) / std::mt19937::max() - 0.5;
  for (int round = 0; round < kMaxRounds; ++round) {
    const double length = std::sqrt(inner(direction, direction));
    if (length == 0) break;
    Values next(samples);
    for (const VariableWindow& window : windows) {
      const double loading = inner(window.deviations, direction) / length;
      for (std::size_t i = 0; i < samples; ++i) next[i] += loading * window.deviations[i];
    }
    const double cosine = inner(next, direction) / length / std::sqrt(inner(next, next));
    direction = std::move(next);
    if (round > 0 && cosine > 1 - 1e-12) break;
  }
  return direction;
}

}  // namespace

std::vector<Component> principal_components(const Cohort& cohort, std::size_t count) {
  std::vector<VariableWindow> windows = most_variable(cohort);
  double total = 0;
  for (const VariableWindow& window : windows) total += inner(window.deviations, window.deviations);
  std::vector<Component> components;
  while (components.size() < count && components.size() + 1 < cohort.size()) {
    Values direction = leading_direction(windows, cohort.size());
    const double eigenvalue = std::sqrt(inner(direction, direction));
    if (!(eigenvalue > LinearFit::kNegligible * total)) break;
    // The sign is arbitrary, so the farthest sample is made positive.
    const double farthest = std::ranges::max(direction, {}, [](double v) { return std::abs(v); });
    for (double& value : direction) value /= std::copysign(eigenvalue, farthest);
    for (VariableWindow& window : windows) {
      const double loading = inner(window.deviations, direction);
      for (std::size_t i = 0; i < direction.size(); ++i) {
        window.deviations[i] -= loading * direction[i];
      }
    }
    // A score is in units of methylation: the root mean square over the windows.
    for (double& value : direction) {
      value *= std::sqrt(eigenvalue / static_cast<double>(windows.size()));
    }
    components.push_back({std::move(direction), eigenvalue / total});
  }
  return components;
}

}  // namespace ccsflow::cohort
