#include "phase/solver.hpp"

#include <algorithm>
#include <cmath>

namespace ccsflow::phase {
namespace {

constexpr int kRounds = 3;
constexpr int kMostSweeps = 10;
constexpr double kClearRead = 2;  // log odds at which a read's haplotype counts as known
constexpr double kLeastLink = 2;  // log odds that hold two sides of a block together
constexpr double kLeastSiteSupport = 1.5;
constexpr double kMostDiscord = 0.2;

/// The log likelihood of a read whose votes sum to `score` for haplotype 1, up to a constant.
double read_likelihood(double score) {
  constexpr double kSaturated = 20;
  score = std::abs(score);
  return score / 2 + (score > kSaturated ? 0 : std::log1p(std::exp(-score)));
}

class Solver {
 public:
  Solver(std::size_t site_count, const std::vector<Fragment>& fragments)
      : fragments_(fragments),
        columns_(site_count),
        signs_(site_count),
        rejected_(site_count),
        scores_(fragments.size()) {
    for (std::uint32_t read = 0; read < fragments.size(); ++read) {
      for (const Vote& vote : fragments[read]) columns_[vote.site].push_back({read, vote.log_odds});
    }
  }

  std::vector<SitePhase> solve() {
    for (int round = 0; round < kRounds; ++round) {
      optimize();
      if (round + 1 < kRounds && !reject_discordant()) break;
    }
    for (std::size_t site = 0; site < signs_.size(); ++site) {
      if (std::abs(preference(site)) < kLeastSiteSupport) set_sign(site, 0);
    }
    std::vector<SitePhase> phases(signs_.size());
    std::vector<std::uint32_t> sizes(signs_.size());
    std::optional<std::uint32_t> block;
    sweep_junctions([&](std::uint32_t site, double link) {
      if (!block || link < kLeastLink) block = site;
      phases[site] = {true, (signs_[site] < 0) != (signs_[*block] < 0), *block};
      ++sizes[*block];
      return false;
    });
    for (SitePhase& phase : phases) phase.phased = phase.phased && sizes[phase.block] > 1;
    return phases;
  }

 private:
  struct Entry {
    std::uint32_t read;
    float log_odds;
  };

  double score_without(std::size_t site, const Entry& entry) const {
    return scores_[entry.read] - signs_[site] * static_cast<double>(entry.log_odds);
  }

  /// The log odds for the site's sign being +1, given all other sites.
  double preference(std::size_t site) const {
    double odds = 0;
    for (const Entry& entry : columns_[site]) {
      const double rest = score_without(site, entry);
      odds += read_likelihood(rest + entry.log_odds) - read_likelihood(rest - entry.log_odds);
    }
    return odds;
  }

  void set_sign(std::size_t site, int sign) {
    for (const Entry& entry : columns_[site]) {
      scores_[entry.read] += (sign - signs_[site]) * static_cast<double>(entry.log_odds);
    }
    signs_[site] = sign;
  }

  bool flip_sites() {
    constexpr double kTie = 1e-6;
    bool changed = false;
    for (std::size_t site = 0; site < signs_.size(); ++site) {
      if (rejected_[site]) continue;
      const double odds = preference(site);
      if (signs_[site] != 0 && odds * signs_[site] > -kTie) continue;
      set_sign(site, odds < -kTie ? -1 : 1);
      changed = true;
    }
    return changed;
  }

  /// Tells `visit(site, link)` how much likelier the reads are as they stand than with everything
  /// from that site on swapped. Makes the swap if it returns true.
  template <typename Visit>
  void sweep_junctions(const Visit& visit) {
    // A read's score for the sites behind, and for those ahead before any swap of this sweep.
    std::vector<double> behind(scores_.size());
    std::vector<double> ahead = scores_;
    std::vector<std::uint32_t> open;
    int swap = 1;
    for (std::uint32_t site = 0; site < signs_.size(); ++site) {
      std::erase_if(open, [&](std::uint32_t read) { return fragments_[read].back().site < site; });
      if (signs_[site] != 0) {
        double link = 0;
        for (const std::uint32_t read : open) {
          link += read_likelihood(behind[read] + swap * ahead[read]) -
                  read_likelihood(behind[read] - swap * ahead[read]);
        }
        if (visit(site, link)) swap = -swap;
      }
      for (const Entry& entry : columns_[site]) {
        if (fragments_[entry.read].front().site == site) open.push_back(entry.read);
        const double vote = signs_[site] * static_cast<double>(entry.log_odds);
        ahead[entry.read] -= vote;
        behind[entry.read] += swap * vote;
      }
      signs_[site] *= swap;
    }
    scores_ = std::move(behind);
  }

  /// The first pass over blank signs is greedy, from left to right; later ones repair it.
  void optimize() {
    std::ranges::fill(signs_, 0);
    std::ranges::fill(scores_, 0);
    for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
      bool changed = flip_sites();
      sweep_junctions([&](std::uint32_t, double link) {
        changed = changed || link < -1e-6;
        return link < -1e-6;
      });
      if (!changed) break;
    }
  }

  /// False calls, from paralogues or systematic errors, disagree with the haplotypes of their
  /// reads.
  bool reject_discordant() {
    bool any = false;
    for (std::size_t site = 0; site < signs_.size(); ++site) {
      std::array<double, 2> total{};
      std::array<double, 2> against{};
      for (const Entry& entry : columns_[site]) {
        const double rest = score_without(site, entry);
        if (std::abs(rest) < kClearRead) continue;
        ++total.at(rest > 0 ? 0 : 1);
        if (rest * signs_[site] * entry.log_odds < 0) ++against.at(rest > 0 ? 0 : 1);
      }
      const double discord = against[0] + against[1];
      const bool one_sided = std::max(against[0] - total[0] / 3, against[1] - total[1] / 3) > 0;
      if (discord >= 2 && (discord > kMostDiscord * (total[0] + total[1]) || one_sided)) {
        any = rejected_[site] = true;
      }
    }
    return any;
  }

  const std::vector<Fragment>& fragments_;
  std::vector<std::vector<Entry>> columns_;
  std::vector<int> signs_;  ///< +1 if haplotype 1 has the first base, -1 the second, 0 unused
  std::vector<bool> rejected_;
  std::vector<double> scores_;
};

}  // namespace

std::vector<SitePhase> solve(std::size_t site_count, const std::vector<Fragment>& fragments) {
  return Solver(site_count, fragments).solve();
}

}  // namespace ccsflow::phase
