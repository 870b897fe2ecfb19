#include <hwy/targets.h>

#include <random>

#include "lib/pores/hmm/forward.hpp"
#include "lib/pores/hmm/signal_fit.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {
namespace {

using nanopore::Hypothesis;

/// One to three events for each k-mer. `path` gets the first of each.
Hypothesis planted_events(std::size_t kmers, float deviation, std::mt19937& random,
                          std::vector<int>* path = nullptr) {
  Hypothesis result;
  while (result.kmers.size() < kmers) {
    const auto mean = static_cast<float>(60 + 30 * (result.kmers.size() % 2) + random() % 20);
    result.kmers.push_back({mean, 1 / deviation});
    if (path) path->push_back(static_cast<int>(result.events.size()));
    for (auto left = 1 + random() % 3; left > 0; --left) {
      result.events.push_back(std::normal_distribution(mean, deviation)(random));
    }
  }
  return result;
}

/// The textbook recursion, in logarithms.
double plain_forward(const Hypothesis& h, double stay) {
  constexpr double kNever = -1e300;
  const auto sum = [](std::initializer_list<double> terms) {
    const double largest = std::max(terms);
    double total = 0;
    for (const double term : terms) total += std::exp(term - largest);
    return largest + std::log(total);
  };
  const auto clip = [](std::size_t count) {
    const auto events = static_cast<double>(count);
    return count == 0 ? std::log(0.5) : std::log(0.05) + (events - 1) * std::log(0.9) - 3 * events;
  };
  struct States {
    double match = kNever, bad = kNever, skip = kNever;
  };
  const double leave_bad = std::log(0.999 / 3);
  std::vector<States> row(h.kmers.size() + 1);
  double total = kNever;
  for (std::size_t event = 0; event < h.events.size(); ++event) {
    const std::vector<States> old = row;
    for (std::size_t i = 1; i < row.size(); ++i) {
      row[i].match = h.kmers[i - 1].log_density(h.events[event]) +
                     sum({old[i].match + std::log(stay), old[i].bad + leave_bad,
                          old[i - 1].match + std::log(0.9965 - stay), old[i - 1].bad + leave_bad,
                          old[i - 1].skip + std::log(0.7), i == 1 ? clip(event) : kNever});
      row[i].bad = std::log(0.001) + sum({old[i].match, old[i].bad});
      row[i].skip = sum({row[i - 1].match + std::log(0.0025), row[i - 1].bad + leave_bad,
                         row[i - 1].skip + std::log(0.3)});
    }
    total = sum({total, sum({row.back().match, row.back().bad, row.back().skip}) +
                            clip(h.events.size() - 1 - event)});
  }
  return total;
}

}  // namespace

TEST(ProfileHmm, MatchesTheTextbookRecursion) {
  std::mt19937 random(1);
  std::vector<Hypothesis> cases;
  for (const std::size_t kmers : {1, 16, 16, 17, 25, 40, 16, 90}) {
    cases.push_back(planted_events(kmers, 2, random));
  }
  cases.push_back(planted_events(216, 0.05F, random));  // would overflow without rescaling
  cases.push_back({cases[1].events, planted_events(216, 2, random).kmers});  // nearly all skipped
  const std::vector<double> scores = nanopore::log_likelihoods(cases, 2);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    EXPECT_NEAR(scores[i], plain_forward(cases[i], 0.5), 2e-3) << i;
    EXPECT_EQ(scores[i], nanopore::log_likelihoods({&cases[i], 1}, 2)[0]) << "alone, " << i;
  }
}

TEST(BandedAlignment, FollowsALongReadPastStrayEventsAtItsEnds) {
  std::mt19937 random(2);
  std::vector<int> firsts;
  Hypothesis read = planted_events(100'000, 1, random, &firsts);
  read.events.insert(read.events.begin(), 30, 200.0F);
  read.events.insert(read.events.end(), 30, 200.0F);
  const auto path = nanopore::align_events(read.events, read.kmers, {-0.7F, -0.7F, -23});
  ASSERT_EQ(path.size(), firsts.size());
  for (std::size_t i = 1; i < path.size(); ++i) ASSERT_EQ(path[i].first, firsts[i] + 30) << i;
  EXPECT_LE(path.back().end, std::ssize(read.events) - 30);
  EXPECT_THAT(nanopore::align_events({}, read.kmers, {-0.7F, -0.7F, -23}), IsEmpty());
}

TEST(NanoporeKernels, GiveTheSameNumbersOnEveryInstructionSet) {
  std::mt19937 random(3);
  const Hypothesis read = planted_events(300, 5, random);
  std::vector<float> current;
  for (const float level : read.events) {
    for (int i = 0; i < 7; ++i) current.push_back(std::normal_distribution(level, 1.0F)(random));
  }
  std::set<std::vector<double>> results;
  for (std::int64_t targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
    hwy::SetSupportedTargetsForTest(targets);
    const std::vector<float> means = nanopore::detect_events(current).means;
    std::vector<double> numbers = nanopore::log_likelihoods({&read, 1}, 2);
    numbers.insert(numbers.end(), means.begin(), means.end());
    for (const auto& range : nanopore::align_events(means, read.kmers, {-0.7F, -0.7F, -6})) {
      numbers.push_back(range.first);
    }
    EXPECT_EQ(numbers.size(), 1 + means.size() + read.kmers.size());
    results.insert(numbers);
  }
  hwy::SetSupportedTargetsForTest(0);
  EXPECT_EQ(results.size(), 1);
}

}  // namespace ccsflow::test
