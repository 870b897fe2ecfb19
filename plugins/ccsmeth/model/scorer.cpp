#include "ccsmeth/model/scorer.hpp"

namespace ccsflow::ccsmeth {
namespace {

class NativeScorer final : public Scorer {
 public:
  NativeScorer(const Model& model, Arithmetic arithmetic)
      : network_(pack_gru(model, arithmetic)), embedding_(model.weights.at("embed.weight")) {}

  std::vector<Terms> score(std::span<const Window> windows) const override {
    const std::int64_t width = embedding_.shape[1];
    std::vector<float> inputs;
    inputs.reserve(windows.size() * network_.steps * network_.inputs);
    for (const Window& window : windows) {
      for (const float* base = window.data(); base != window.data() + window.size();
           base += kBaseFeatures) {
        const auto row = embedding_.values.begin() + static_cast<std::int64_t>(base[0]) * width;
        inputs.insert(inputs.end(), row, row + width);
        inputs.insert(inputs.end(), base + 1, base + kBaseFeatures);
      }
    }
    std::vector<Terms> terms(windows.size());
    run_gru(network_, inputs.data(), terms);
    return terms;
  }

 private:
  PackedGru network_;
  Tensor embedding_;
};

}  // namespace

std::unique_ptr<Scorer> native_scorer(const Model& model, Arithmetic arithmetic) {
  return std::make_unique<NativeScorer>(model, arithmetic);
}

}  // namespace ccsflow::ccsmeth
