#pragma once

// The small part of Python's pickle format in which PyTorch stores a dictionary of tensors.

#include <cstdint>
#include <string>
#include <vector>

namespace ccsflow {

/// A tensor as a view of one of the checkpoint's storage files.
struct TensorView {
  std::string name;
  std::string storage;
  std::int64_t offset = 0;
  std::vector<std::int64_t> shape{};
  std::vector<std::int64_t> strides{};
};

/// Throws Refusal, without a file name, for anything but a dictionary of float tensors.
std::vector<TensorView> unpickle(std::string_view bytes);
/// The views must be contiguous, each with a storage of its own.
std::string pickle(const std::vector<TensorView>& tensors);

}  // namespace ccsflow
