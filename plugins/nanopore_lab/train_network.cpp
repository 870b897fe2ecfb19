#include <chrono>
#include <optional>
#include <random>

#include "lib/base/parallel.hpp"
#include "lib/pores/inputs.hpp"
#include "lib/stats/statistics.hpp"
#include "nanopore_lab/example_choice.hpp"
#include "nanopore_lab/signal_model.hpp"
#include "nanopore_lab/site_windows.hpp"
#include "nanopore_lab/stages.hpp"

namespace ccsflow::nanopore {
namespace {

using namespace bio;

class SignalTraining {
 public:
  explicit SignalTraining(const Context& context)
      : context_(context),
        design_(design_from(context)),
        table_(read_modified_table(context.input("table"))),
        examples_(context.inputs("examples"), kExampleWidth),
        choice_(choose_examples(context, examples_, table_)),
        seed_(static_cast<std::uint64_t>(context.integer("seed"))),
        batches_(std::max<std::size_t>(
            1, choice_.training.size() / static_cast<std::size_t>(context.integer("batch_size")))),
        epochs_(static_cast<std::size_t>(context.integer("epochs"))),
        saved_(context.checkpoints() / "network.ckpt"),
        network_(make_network({design_, context.number("dropout"), 0, seed_, context.flag("gpu"),
                               context.threads()})) {}

  void run() {
    if (fs::exists(saved_)) resume();
    while (epoch_ < epochs_) {
      train_epoch();
      const Score score = validate();
      if (!std::isfinite(score.loss)) throw Refusal("training diverged; lower the learning rate");
      context_.log(fmt::format("epoch {}: validation loss {:.4f}, accuracy {:.4f}", ++epoch_,
                               score.loss, score.accuracy));
      if (best_.empty() || score.loss < best_score_.loss) {
        best_ = network_->weights();
        best_score_ = score;
      }
      batch_ = 0;
      save();
    }
    context_.metric("weights", best_.size());
    context_.metric("training examples", choice_.training.size());
    context_.metric("validation examples", choice_.validation.size());
    context_.metric("validation accuracy", decimal(best_score_.accuracy));
    context_.metric("k-mers seen", choice_.seen.size());
    context_.note(
        fmt::format("right on {:.1f}% of {} held-back examples, where chance gives about half",
                    100 * best_score_.accuracy, choice_.validation.size()));
    write_signal_model(context_.output("model"), {design_, choice_.seen, std::move(best_)}, table_);
  }

 private:
  using Clock = std::chrono::steady_clock;
  struct Score {
    float loss = 0;
    float accuracy = 0;
  };

  /// One of `parts` nearly equal parts, so that none is too small to normalise.
  Batch gather(const std::vector<std::size_t>& indices, std::size_t part, std::size_t parts) const {
    Batch batch;
    for (std::size_t i = indices.size() * part / parts; i < indices.size() * (part + 1) / parts;
         ++i) {
      const Examples::Example example = examples_[indices[i]];
      add_window(example.input, design_, batch);
      batch.targets.push_back(example.label);
    }
    return batch;
  }

  void train_epoch() {
    constexpr auto kSaveEvery = std::chrono::minutes(5);
    std::seed_seq seeds{seed_, std::uint64_t{epoch_}};
    std::mt19937_64 random(seeds);
    std::vector<std::size_t> order = choice_.training;
    std::ranges::shuffle(order, random);
    random.discard(batch_);
    for (auto last_saved = Clock::now(); batch_ < batches_;) {
      const std::size_t step = epoch_ * batches_ + batch_;
      const double done = static_cast<double>(step) / static_cast<double>(epochs_ * batches_);
      const double loss =
          network_->step(gather(order, batch_++, batches_),
                         annealed(context_.number("learning_rate"), done), random());
      if (!std::isfinite(loss)) throw Refusal("training diverged; lower the learning rate");
      context_.progress(done, step * order.size() / batches_, "examples");
      if (Clock::now() - last_saved < kSaveEvery) continue;
      save();
      last_saved = Clock::now();
    }
  }

  Score validate() const {
    const auto count = static_cast<float>(choice_.validation.size());
    std::vector<Score> parts((choice_.validation.size() + 255) / 256);
    for_each_index(context_.threads(), parts.size(), [&](std::size_t part) {
      const Batch batch = gather(choice_.validation, part, parts.size());
      const std::vector<float> logits = network_->predict(batch);
      for (std::size_t i = 0; i < logits.size(); ++i) {
        const float margin = batch.targets[i] > 0 ? logits[i] : -logits[i];
        parts[part].loss -= static_cast<float>(log_sigmoid(margin));
        parts[part].accuracy += margin > 0 ? 1 : 0;
      }
    });
    Score total;
    for (const Score& part : parts) {
      total.loss += part.loss / count;
      total.accuracy += part.accuracy / count;
    }
    return total;
  }

  void save() const {
    Weights state;
    put_values(state, "weights", network_->weights());
    put_values(state, "moments", network_->moments());
    if (!best_.empty()) put_values(state, "best", best_);
    put_values(state, "progress",
               {static_cast<float>(epoch_), static_cast<float>(batch_), best_score_.loss,
                best_score_.accuracy});
    write_checkpoint(saved_, state);
  }

  void resume() {
    Weights state = read_checkpoint(saved_);
    network_->set_weights(state.at("weights").values);
    network_->set_moments(state.at("moments").values);
    best_ = std::move(state["best"].values);
    const std::vector<float>& progress = state.at("progress").values;
    epoch_ = static_cast<std::size_t>(progress.at(0));
    batch_ = static_cast<std::size_t>(progress.at(1));
    best_score_ = {progress.at(2), progress.at(3)};
    context_.note(fmt::format("carrying on after {} epochs and {} batches", epoch_, batch_));
  }

  const Context& context_;
  SignalDesign design_;
  PoreTable table_;
  Examples examples_;
  ExampleChoice choice_;
  std::uint64_t seed_;
  std::size_t batches_;  ///< in an epoch
  std::size_t epochs_;
  fs::path saved_;
  std::unique_ptr<Network> network_;

  std::size_t epoch_ = 0;
  std::size_t batch_ = 0;
  std::vector<float> best_;
  Score best_score_;
};

}  // namespace

Stage train_network_stage() {
  std::vector<Parameter> parameters = design_parameters();
  parameters.insert(
      parameters.end(),
      {integer("epochs", "10", "The best of them is kept", "1", "100000"),
       integer("batch_size", "512", "Examples in each step", "2", "1000000"),
       number("learning_rate", "0.001", "Adam's rate at the start", "0.000001", "1"),
       number("dropout", "0.5", "After each LSTM layer and the dense layer", "0", "0.95"),
       number("validation", "0.05", "The share that is held back", "0", "1"),
       integer("max_examples", "0", "Use at most so many; 0 for all", "0"),
       text("negatives", "matched",
            "Unmodified sites with the modified ones' k-mers, or as in the paper with any",
            "matched|any"),
       kLearningSeed, kNetworkGpu});
  return {.name = "nanopore.train_network",
          .help = "Train a DeepSignal-style network. A killed run carries on",
          .inputs = {files("examples", "From nanopore.examples"), kTableInput,
                     optional_file("kmers", "Use only modified sites made of these k-mers")},
          .parameters = std::move(parameters),
          .outputs = {{"model", "network.ckpt", "The weights, and the k-mers that were seen"}},
          .run = [](const Context& context) { SignalTraining(context).run(); }};
}

}  // namespace ccsflow::nanopore
