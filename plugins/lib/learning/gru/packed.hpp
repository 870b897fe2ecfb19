#pragma once

// Networks laid out for the vector kernels. Each lane of a vector holds another window, and no
// arithmetic crosses lanes, so a window's result does not depend on what it is batched with.

#include <functional>
#include <span>

#include "lib/learning/gru/architecture.hpp"

namespace ccsflow::ccsmeth {

enum class Arithmetic { kFloat, kInt8 };

/// Rows of a matrix are stored in panels of this many: the three gates of two GRU units.
inline constexpr std::size_t kPanelRows = 6;

/// An int8 activation is round(63 h) + 64. A weight has 7 bits too, scaled for each row, so that
/// four products cannot saturate AVX2's 16-bit sums; every instruction set then gives the same
/// integers.
inline constexpr float kActivationScale = 63;
inline constexpr int kActivationZero = 64;

struct Matrix {
  std::size_t panels = 0;
  std::size_t depth = 0;              ///< columns, or groups of four for int8
  std::vector<float> weights{};       ///< [panel][depth][row]
  std::vector<std::int32_t> codes{};  ///< the same, four int8 weights in each
  std::vector<float> scales{};
  std::vector<float> biases{};

  bool is_int8() const { return !codes.empty(); }
};

struct PackedGru {
  struct Direction {
    Matrix input;
    Matrix state;
  };

  std::size_t steps;
  std::size_t inputs;
  std::size_t hidden;  ///< padded to a multiple of eight
  std::vector<std::array<Direction, 2>> layers{};
  Matrix query{};
  Matrix key{};
  std::vector<float> attention{};
  Matrix head{};
};

/// Convolutions without padding, with gated linear units between them, down to a single position.
struct PackedConvolutions {
  struct Layer {
    Matrix matrix;
    std::size_t kernel;
  };

  std::size_t steps;
  std::size_t inputs;
  std::vector<Layer> layers{};
};

/// What a window adds to its CpG's logit as the forward strand, and as the reverse. Models with one
/// strand or site have only the first.
using Terms = std::array<float, 2>;

PackedGru pack_gru(const Model& model, Arithmetic arithmetic);
/// Layer N has "layerN.weight", of shape [outputs, kernel * inputs], and "layerN.bias".
PackedConvolutions pack_convolutions(const Weights& weights, std::size_t steps, std::size_t inputs);

/// `inputs` is [window][step][input].
void run_gru(const PackedGru& network, const float* inputs, std::span<Terms> terms);
void run_convolutions(const PackedConvolutions& network, const float* inputs,
                      std::span<Terms> terms);

}  // namespace ccsflow::ccsmeth
