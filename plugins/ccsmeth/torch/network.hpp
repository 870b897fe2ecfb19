#pragma once

// The networks in LibTorch, for training and for GPUs. Only this header and the standard library
// are needed beside LibTorch itself.

#include <ATen/ATen.h>
#include <ATen/CPUGeneratorImpl.h>

#include "ccsmeth/model/torch_backend.hpp"

namespace ccsflow::ccsmeth {

using Parameters = std::map<std::string, at::Tensor>;

inline at::Tensor view_of(const float* values, at::IntArrayRef shape) {
  return at::from_blob(const_cast<float*>(values), shape, at::kFloat);
}

inline Parameters to_parameters(const Weights& weights, const at::TensorOptions& options) {
  Parameters parameters;
  for (const auto& [name, tensor] : weights) {
    parameters[name] = view_of(tensor.values.data(), tensor.shape).to(options, false, true);
  }
  return parameters;
}

/// Training's dropout and initial states, from a generator of its own.
struct Noise {
  at::Generator generator;
  double dropout;
  bool noisy_start;

  at::Tensor drop(const at::Tensor& x) const {
    if (dropout == 0) return x;
    return x * at::empty(x.sizes(), at::kFloat)
                   .bernoulli_(1 - dropout, generator)
                   .div_(1 - dropout)
                   .to(x.options());
  }
};

/// From [window][step][feature] to each window's attention-weighted GRU output.
inline at::Tensor contexts(const Parameters& p, const Architecture& sizes, at::Tensor x,
                           const Noise* noise) {
  if (!sizes.is_site_level()) {
    x = at::cat({at::embedding(p.at("embed.weight"), x.select(2, 0).to(at::kLong)), x.slice(2, 1)},
                2);
  }
  x = x.transpose(0, 1).contiguous();
  at::Tensor last;
  for (std::int64_t layer = 0; layer < sizes.layers; ++layer) {
    std::vector<at::Tensor> weights;
    for (const int direction : {0, 1}) {
      for (const char* kind : {"weight_ih", "weight_hh", "bias_ih", "bias_hh"}) {
        weights.push_back(p.at(gru_tensor(kind, layer, direction)));
      }
    }
    const std::array<std::int64_t, 3> shape = {2, x.size(1), sizes.hidden};
    const at::Tensor start = noise && noise->noisy_start
                                 ? at::randn(shape, noise->generator, at::kFloat).to(x.options())
                                 : at::zeros(shape, x.options());
    std::tie(x, last) = at::gru(noise && layer > 0 ? noise->drop(x) : x, start, weights, true, 1, 0,
                                noise != nullptr, true, false);
  }
  const at::Tensor query = at::linear(at::cat({last[0], last[1]}, 1), p.at("_att3.Wa.weight"));
  const at::Tensor scores =
      at::linear(at::tanh(at::linear(x, p.at("_att3.Ua.weight")) + query), p.at("_att3.va.weight"));
  return (at::softmax(scores, 0) * x).sum(0);
}

inline at::Tensor student_outputs(const Parameters& p, at::Tensor x) {
  for (int layer = 0; p.contains("layer" + std::to_string(layer) + ".weight"); ++layer) {
    const std::string name = "layer" + std::to_string(layer);
    const at::Tensor& weight = p.at(name + ".weight");
    if (layer > 0) x = at::glu(x);
    const at::Tensor patches = x.flatten(1).unfold(1, weight.size(1), x.size(2));
    x = at::addmm(p.at(name + ".bias"), patches.reshape({-1, weight.size(1)}), weight.t())
            .view({x.size(0), -1, weight.size(0)});
  }
  return x.flatten(1);
}

/// A read-level model; on a GPU in half precision. Each calling thread stages its windows in pinned
/// memory and copies without blocking, so one thread's preparation overlaps another's arithmetic.
class TorchScorer final : public Scorer {
 public:
  TorchScorer(const Model& model, bool gpu)
      : sizes_(model.architecture),
        options_(gpu ? at::TensorOptions(at::kCUDA).dtype(at::kHalf)
                     : at::TensorOptions(at::kFloat)),
        parameters_(to_parameters(model.weights, options_)) {
    const Parameters exact =
        to_parameters(model.weights, at::TensorOptions(options_.device()).dtype(at::kFloat));
    const at::Tensor& weight = exact.at("fc1.weight");
    head_ = at::constant_pad_nd((weight[1] - weight[0]).view({sizes_.strands, -1}),
                                {0, 0, 0, 2 - sizes_.strands});
    bias_ =
        at::constant_pad_nd((exact.at("fc1.bias")[1] - exact.at("fc1.bias")[0]).view({1}), {0, 1});
  }

  std::vector<Terms> score(std::span<const Window> windows) const override {
    const c10::InferenceMode inference;
    const bool gpu = options_.device().is_cuda();
    const std::size_t batch = gpu ? 16384 : 256;
    constexpr std::int64_t kRowMultiple = 16;  // keeps BLAS on the same kernels for every batch
    std::vector<at::Tensor> results;
    for (std::size_t first = 0; first < windows.size(); first += batch) {
      const auto count = static_cast<std::int64_t>(std::min(batch, windows.size() - first));
      at::Tensor x = at::constant_pad_nd(
          view_of(windows[first].data(), {count, kWindowBases, kBaseFeatures}),
          {0, 0, 0, 0, 0, (kRowMultiple - count % kRowMultiple) % kRowMultiple});
      if (gpu) x = x.pin_memory().to(options_.device(), at::kFloat, true).to(at::kHalf);
      results.push_back(
          at::linear(contexts(parameters_, sizes_, x, nullptr).to(at::kFloat), head_, bias_)
              .slice(0, 0, count));
    }
    std::vector<Terms> terms(windows.size());
    if (!terms.empty()) view_of(terms[0].data(), {std::ssize(terms), 2}).copy_(at::cat(results));
    return terms;
  }

 private:
  Architecture sizes_;
  at::TensorOptions options_;
  Parameters parameters_;
  at::Tensor head_;
  at::Tensor bias_;
};

}  // namespace ccsflow::ccsmeth
