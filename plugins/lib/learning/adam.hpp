#pragma once

// For the LibTorch modules only. Their moments are plain tensors, so that they go into a checkpoint
// that can be read without LibTorch.

#include <ATen/ATen.h>

#include <cmath>

namespace ccsflow {

struct AdamStep {
  double number;  ///< counted from 1
  double learning_rate;
  double weight_decay;

  /// Changes the last three in place.
  void apply(const at::Tensor& gradient, const at::Tensor& value, const at::Tensor& mean,
             const at::Tensor& square) const {
    constexpr double kMeanDecay = 0.9;
    constexpr double kSquareDecay = 0.999;
    mean.lerp_(gradient, 1 - kMeanDecay);
    square.mul_(kSquareDecay).addcmul_(gradient, gradient, 1 - kSquareDecay);
    value.mul_(1 - learning_rate * weight_decay)
        .addcdiv_(mean, (square / (1 - std::pow(kSquareDecay, number))).sqrt_().add_(1e-8),
                  -learning_rate / (1 - std::pow(kMeanDecay, number)));
  }
};

}  // namespace ccsflow
