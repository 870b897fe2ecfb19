#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace ccsflow {

struct Tensor {
  std::vector<std::int64_t> shape;
  std::vector<float> values;  ///< row-major

  bool operator==(const Tensor&) const = default;
};

/// By the names that PyTorch gives them, without "module.".
using Weights = std::map<std::string, Tensor>;

inline void put_values(Weights& tensors, const char* name, std::vector<float> values) {
  tensors[name] = {{std::ssize(values)}, std::move(values)};
}

/// Reads a PyTorch checkpoint of float tensors. Nothing in it is executed.
Weights read_checkpoint(const std::filesystem::path& file);
/// Writes one that torch.load reads. The file appears whole or not at all.
void write_checkpoint(const std::filesystem::path& file, const Weights& weights);

}  // namespace ccsflow
