// model_only [CPGS]: times the full-size read-level network, with random weights, as call_mods runs
// it and as ccsmeth does (32-bit floats, 512 CpGs at a time). Uses a GPU if there is one.

#include <chrono>
#include <cstdio>
#include <future>
#include <random>

#include "ccsmeth/torch/network.hpp"

namespace {

using namespace ccsflow::ccsmeth;

template <typename Work>
double seconds_for(const Work& work) {
  work();  // the first pass loads kernels and sizes buffers
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void run(const std::vector<std::string>& arguments) {
  const bool gpu = at::hasCUDA();
  const std::size_t cpgs = arguments.empty() ? (gpu ? 1U << 19U : 512) : std::stoul(arguments[0]);
  const Model model{{}, random_weights(Architecture{}.shapes(), 1)};
  std::vector<Window> windows(2 * cpgs);
  std::mt19937 random(1);
  for (Window& window : windows) {
    for (float& feature : window) feature = static_cast<float>(random() % 4);
  }

  const TorchScorer scorer(model, gpu);
  const double ours = seconds_for([&] {
    auto other_half = std::async(gpu ? std::launch::async : std::launch::deferred,
                                 [&] { scorer.score(std::span(windows).first(cpgs)); });
    scorer.score(std::span(windows).last(cpgs));
    other_half.get();
  });

  const at::TensorOptions options = at::TensorOptions(gpu ? at::kCUDA : at::kCPU).dtype(at::kFloat);
  const Parameters parameters = to_parameters(model.weights, options);
  const double plain = seconds_for([&] {
    const c10::InferenceMode inference;
    for (const at::Tensor& batch :
         view_of(windows[0].data(), {std::ssize(windows), kWindowBases, kBaseFeatures})
             .split(1024)) {
      const at::Tensor joined = contexts(parameters, model.architecture, batch.to(options), nullptr)
                                    .view({batch.size(0) / 2, -1});
      at::linear(joined, parameters.at("fc1.weight"), parameters.at("fc1.bias")).softmax(1).cpu();
    }
  });
  const auto count = static_cast<double>(cpgs);
  std::printf("%s: call_mods %.0f CpGs/s, plain forward pass %.0f CpGs/s: %.2fx\n",
              gpu ? "GPU" : "CPU", count / ours, count / plain, plain / ours);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
