#include <torch/csrc/autograd/autograd.h>

#include <optional>

#include "lib/base/parallel.hpp"
#include "lib/learning/adam.hpp"
#include "nanopore_lab/torch/layers.hpp"

namespace ccsflow::nanopore {
namespace {

at::Tensor view_of(std::span<const float> values) {
  return at::from_blob(const_cast<float*>(values.data()), {std::ssize(values)}, at::kFloat);
}

std::vector<float> values_of(const at::Tensor& tensor) {
  const at::Tensor plain = tensor.detach().to(at::kCPU).contiguous();
  return {plain.data_ptr<float>(), plain.data_ptr<float>() + plain.numel()};
}

/// The parameters are one tensor, so that a step of a small network is a few operations.
template <typename Design>
class TorchNetwork final : public Network {
 public:
  TorchNetwork(const Design& design, const NetworkSettings& settings)
      : design_(design),
        settings_(settings),
        options_(at::TensorOptions(settings.gpu ? at::kCUDA : at::kCPU).dtype(at::kFloat)) {
    Pass first{.generator = at::detail::createCPUGenerator(settings.seed)};
    outputs(design, first, at::zeros({1, inputs_of(design)}, at::kFloat));
    for (at::Tensor& parameter : first.parameters) {
      sizes_.push_back(parameter.numel());
      parameter = parameter.flatten();
    }
    parameters_ = at::cat(first.parameters).to(options_).requires_grad_();
    for (const at::Tensor& statistic : first.statistics) {
      statistics_.push_back(statistic.to(options_));
    }
  }

  double step(const Batch& batch, double learning_rate, std::uint64_t seed) override {
    // Fixed shards, added up in order, make the sum the same on any number of threads.
    constexpr std::int64_t kShard = 128;
    const std::int64_t shards =
        settings_.gpu ? 1 : std::max<std::int64_t>(1, batch.examples / kShard);
    const std::vector<at::Tensor> inputs = rows(batch.inputs, batch).tensor_split(shards);
    const std::vector<at::Tensor> targets = rows(batch.targets, batch).tensor_split(shards);
    struct Shard {
      std::size_t index;
      at::Tensor gradient{};
      double loss = 0;
    };
    std::size_t next = 0;
    Shard total{0};
    bio::process_in_order(
        std::min(settings_.threads, static_cast<int>(shards)),
        [&] { return next < inputs.size() ? std::optional(Shard{next++}) : std::nullopt; },
        [&](Shard& shard) {
          // Only the first shard moves the running statistics.
          Pass pass{parameters_.split_with_sizes(sizes_),
                    shard.index == 0 ? statistics_ : std::vector<at::Tensor>(statistics_.size()),
                    at::detail::createCPUGenerator(seed + shard.index), true, settings_.dropout};
          const at::Tensor loss = summed_loss(design_, outputs(design_, pass, inputs[shard.index]),
                                              targets[shard.index]) /
                                  batch.examples;
          shard.gradient = torch::autograd::grad({loss}, {parameters_})[0];
          shard.loss = loss.item<double>();
        },
        [&](const Shard& shard) {
          total.gradient = shard.index == 0 ? shard.gradient : total.gradient.add_(shard.gradient);
          total.loss += shard.loss;
        });
    update(total.gradient, learning_rate);
    return total.loss;
  }

  std::vector<float> predict(const Batch& batch) const override {
    const c10::AutoGradMode no_gradients(false);
    const std::vector<at::Tensor> parameters = parameters_.detach().split_with_sizes(sizes_);
    std::vector<at::Tensor> results;
    for (const at::Tensor& part : rows(batch.inputs, batch).split(settings_.gpu ? 4096 : 256)) {
      Pass pass{parameters, statistics_};
      results.push_back(outputs(design_, pass, part));
    }
    return values_of(at::cat(results));
  }

  std::vector<float> weights() const override { return values_of(at::cat(stored())); }

  bool set_weights(std::span<const float> weights) override {
    std::int64_t count = 0;
    for (const at::Tensor& tensor : stored()) count += tensor.numel();
    if (count != std::ssize(weights)) return false;
    for (const at::Tensor& tensor : stored()) {
      const auto size = static_cast<std::size_t>(tensor.numel());
      tensor.copy_(view_of(weights.first(size)));
      weights = weights.subspan(size);
    }
    return true;
  }

  std::vector<float> moments() const override { return values_of(moments_); }

  void set_moments(std::span<const float> moments) override {
    moments_ = view_of(moments).to(options_, false, true);
  }

 private:
  at::Tensor rows(const std::vector<float>& values, const Batch& batch) const {
    return view_of(values).view({batch.examples, -1}).to(options_);
  }

  std::vector<at::Tensor> stored() const {
    std::vector<at::Tensor> all = statistics_;
    all.push_back(parameters_.detach());
    return all;
  }

  void update(const at::Tensor& gradient, double learning_rate) {
    const std::int64_t count = parameters_.numel();
    if (!moments_.defined()) moments_ = at::zeros({2 * count + 1}, options_);
    const std::vector<at::Tensor> parts = moments_.split_with_sizes({count, count, 1});
    const AdamStep adam{parts[2].add_(1).item<double>(), learning_rate, settings_.weight_decay};
    adam.apply(gradient, parameters_.detach(), parts[0], parts[1]);
  }

  Design design_;
  NetworkSettings settings_;
  at::TensorOptions options_;
  std::vector<std::int64_t> sizes_;
  at::Tensor parameters_;
  std::vector<at::Tensor> statistics_;
  at::Tensor moments_;  ///< Adam's means, its squares, and the count of steps
};

}  // namespace
}  // namespace ccsflow::nanopore

ccsflow::nanopore::Network* ccsflow_new_network(
    const ccsflow::nanopore::NetworkSettings& settings) {
  if (settings.gpu && !at::hasCUDA()) return nullptr;
  return std::visit(
      [&](const auto& design) -> ccsflow::nanopore::Network* {
        return new ccsflow::nanopore::TorchNetwork(design, settings);
      },
      settings.design);
}
