#include "nanopore_lab/emissions.hpp"

#include <cmath>
#include <random>

namespace ccsflow::nanopore {
namespace {

/// K-mers as the network takes them. Its outputs count from the level `start`.
class KmerRows {
 public:
  KmerRows(const PoreTable& table, const std::vector<Rank>& ranks, const Level& start)
      : table_(table), ranks_(ranks), start_(start), all_{std::ssize(ranks)} {
    const KmerFeatures features(table);
    for (const Rank rank : ranks) features.append(rank, all_.inputs);
  }

  /// Adds `count` of the k-mers to `batch`, drawn with replacement.
  void draw(std::int64_t count, std::mt19937_64& random, Batch& batch) const {
    const std::size_t width = all_.inputs.size() / ranks_.size();
    for (batch.examples += count; count > 0; --count) {
      const std::size_t i = random() % ranks_.size();
      const Level& level = table_.levels[ranks_[i]];
      const auto row = std::span(all_.inputs).subspan(i * width, width);
      batch.inputs.insert(batch.inputs.end(), row.begin(), row.end());
      batch.targets.insert(batch.targets.end(), {level.mean - start_.mean,
                                                 std::log(level.stdv / start_.stdv), level.stdv});
    }
  }

  std::vector<Level> predict(const Network& network) const {
    if (ranks_.empty()) return {};
    const std::vector<float> outputs = network.predict(all_);
    std::vector<Level> levels;
    for (std::size_t i = 0; i < outputs.size(); i += 2) {
      levels.push_back({start_.mean + outputs[i], start_.stdv * std::exp(outputs[i + 1])});
    }
    return levels;
  }

  double mean_kl(const Network& network) const {
    const std::vector<Level> levels = predict(network);
    double sum = 0;
    for (std::size_t i = 0; i < levels.size(); ++i) {
      sum += symmetrised_kl(levels[i], table_.levels[ranks_[i]]);
    }
    return sum / static_cast<double>(levels.size());
  }

 private:
  const PoreTable& table_;
  std::vector<Rank> ranks_;
  Level start_;
  Batch all_;
};

Level mean_level(const PoreTable& table, const std::vector<Rank>& ranks) {
  Level mean{0, 0};
  for (const Rank rank : ranks) {
    mean.mean += table.levels[rank].mean / static_cast<float>(ranks.size());
    mean.stdv += table.levels[rank].stdv / static_cast<float>(ranks.size());
  }
  return mean;
}

std::vector<Rank> unmodified_ranks(const PoreTable& table) {
  std::vector<Rank> ranks;
  for (Rank rank = 0; rank < table.levels.size(); ++rank) {
    if (table.kmer(rank).find('M') == std::string::npos) ranks.push_back(rank);
  }
  return ranks;
}

}  // namespace

double symmetrised_kl(const Level& a, const Level& b) {
  const double apart = std::pow(a.mean - b.mean, 2);
  const double first = std::pow(a.stdv, 2);
  const double second = std::pow(b.stdv, 2);
  return ((first + apart) / second + (second + apart) / first) / 2 - 1;
}

KmerFeatures::KmerFeatures(const PoreTable& table) : table_(table) {
  for (const char first : table.letters) {
    for (const char second : table.letters) {
      const std::string pair{first, second};
      if ((first != 'M' && second != 'M') || table.motif.allows(pair)) pairs_.push_back(pair);
    }
  }
}

void KmerFeatures::append(Rank rank, std::vector<float>& features) const {
  const std::string kmer = table_.kmer(rank);
  const auto add = [&](bool present) { features.push_back(present ? 1 : 0); };
  for (std::size_t i = 0; i < kmer.size(); ++i) {
    for (const char letter : table_.letters) add(kmer[i] == letter);
    add(kmer[i] == 'M' || kmer[i] == table_.motif.base());
    if (i == 0) continue;
    for (const std::string& pair : pairs_) add(kmer[i - 1] == pair[0] && kmer[i] == pair[1]);
  }
}

EmissionFit fit_emissions(const PoreTable& table, const std::vector<Rank>& training,
                          const std::vector<Rank>& validation, const std::vector<Rank>& wanted,
                          const EmissionSettings& settings) {
  constexpr std::int64_t kBatch = 64;
  constexpr double kDeviationsInRange = 5;
  constexpr std::int64_t kStepsPerCheck = 25;
  const Level typical = mean_level(table, training);
  const KmerRows modified(table, training, typical);
  const KmerRows plain(table, unmodified_ranks(table), typical);
  const KmerRows held(table, validation, typical);
  const auto network = make_network(
      {EmissionDesign{static_cast<std::int64_t>(KmerFeatures(table).size()), settings.layers,
                      settings.width, typical.stdv * kDeviationsInRange},
       settings.dropout, settings.weight_decay, settings.seed});
  std::mt19937_64 random(settings.seed);
  std::vector<float> best = network->weights();
  double best_kl = held.mean_kl(*network);
  for (std::int64_t step = 1; step <= settings.steps; ++step) {
    Batch batch;
    modified.draw(kBatch, random, batch);
    plain.draw(2 * kBatch, random, batch);
    const double done = static_cast<double>(step - 1) / static_cast<double>(settings.steps);
    network->step(batch, annealed(settings.learning_rate, done), random());
    if (step % kStepsPerCheck != 0 && step < settings.steps) continue;
    if (const double kl = held.mean_kl(*network); kl < best_kl) {
      best_kl = kl;
      best = network->weights();
    }
  }
  network->set_weights(best);
  return {best_kl, KmerRows(table, wanted, typical).predict(*network)};
}

}  // namespace ccsflow::nanopore
