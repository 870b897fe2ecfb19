#include "lib/learning/gru/packed.hpp"

#include <algorithm>
#include <cmath>

namespace ccsflow::ccsmeth {
namespace {

using Index = std::size_t;

Index round_up(Index value, Index multiple) { return (value + multiple - 1) / multiple * multiple; }

/// Zero outside the tensor.
float element(const Tensor& tensor, Index row, Index column) {
  const auto rows = static_cast<Index>(tensor.shape[0]);
  const Index columns = tensor.values.size() / rows;
  return row < rows && column < columns ? tensor.values[row * columns + column] : 0;
}

template <typename Weight, typename Bias>
Matrix pack(Index rows, Index columns, Arithmetic arithmetic, const Weight& weight,
            const Bias& bias) {
  constexpr float kLargestCode = 63;
  const bool int8 = arithmetic == Arithmetic::kInt8;
  Matrix matrix{round_up(rows, kPanelRows) / kPanelRows, int8 ? columns / 4 : columns};
  matrix.biases.resize(matrix.panels * kPanelRows);
  matrix.scales.resize(matrix.biases.size());
  matrix.weights.resize(int8 ? 0 : matrix.biases.size() * matrix.depth);
  matrix.codes.resize(int8 ? matrix.biases.size() * matrix.depth : 0);
  std::vector<float> values(columns);
  for (Index row = 0; row < rows; ++row) {
    const auto slot = [&](Index k) {
      return (row / kPanelRows * matrix.depth + k) * kPanelRows + row % kPanelRows;
    };
    float largest = 1e-20F;
    for (Index column = 0; column < columns; ++column) {
      values[column] = weight(row, column);
      largest = std::max(largest, std::abs(values[column]));
      if (!int8) matrix.weights[slot(column)] = values[column];
    }
    matrix.biases[row] = bias(row);
    if (!int8) continue;
    matrix.scales[row] = largest / kLargestCode / kActivationScale;
    int sum = 0;
    for (Index column = 0; column < columns; ++column) {
      const auto code = static_cast<int>(std::lrint(values[column] * (kLargestCode / largest)));
      matrix.codes[slot(column / 4)] |= (code & 0xFF) << (8 * (column % 4));
      sum += code;
    }
    matrix.biases[row] -= matrix.scales[row] * static_cast<float>(kActivationZero * sum);
  }
  return matrix;
}

}  // namespace

PackedGru pack_gru(const Model& model, Arithmetic arithmetic) {
  constexpr Index kOutside = Index{1} << 40U;
  const Architecture& sizes = model.architecture;
  const auto hidden = static_cast<Index>(sizes.hidden);
  PackedGru network{static_cast<Index>(sizes.steps()), static_cast<Index>(sizes.inputs()),
                    round_up(hidden, 8)};
  const Index padded = network.hidden;
  const auto same = [](Index column) { return column; };
  const auto of_both_directions = [&](Index column) {
    return column % padded < hidden ? column / padded * hidden + column % padded : kOutside;
  };
  // PyTorch has all reset gates, then all update gates, then all candidates.
  const auto gate_row = [&](Index row) {
    return row / 3 < hidden ? row % 3 * hidden + row / 3 : kOutside;
  };
  const auto none = [](Index) { return 0.0F; };

  for (std::int64_t layer = 0; layer < sizes.layers; ++layer) {
    for (auto& both = network.layers.emplace_back(); const int direction : {0, 1}) {
      const auto gates = [&](const char* weight_name, const char* bias_name, Index columns,
                             Arithmetic kind, const auto& column_of) {
        const Tensor& weight = model.weights.at(gru_tensor(weight_name, layer, direction));
        const Tensor& bias = model.weights.at(gru_tensor(bias_name, layer, direction));
        return pack(
            3 * padded, columns, kind,
            [&](Index row, Index column) {
              return element(weight, gate_row(row), column_of(column));
            },
            [&](Index row) { return element(bias, gate_row(row), 0); });
      };
      // The first layer's inputs are unbounded, and few, so they stay in floating point.
      both.at(static_cast<Index>(direction)) = {
          layer == 0 ? gates("weight_ih", "bias_ih", network.inputs, Arithmetic::kFloat, same)
                     : gates("weight_ih", "bias_ih", 2 * padded, arithmetic, of_both_directions),
          gates("weight_hh", "bias_hh", padded, arithmetic, same)};
    }
  }

  const auto projection = [&](const char* name, Arithmetic kind) {
    const Tensor& weight = model.weights.at(name);
    return pack(
        hidden, 2 * padded, kind,
        [&](Index row, Index column) { return element(weight, row, of_both_directions(column)); },
        none);
  };
  network.query = projection("_att3.Wa.weight", Arithmetic::kFloat);
  network.key = projection("_att3.Ua.weight", arithmetic);
  network.attention = model.weights.at("_att3.va.weight").values;
  network.attention.resize(network.key.panels * kPanelRows);

  // The softmax of two classes is the sigmoid of their difference.
  const auto logit = [&](const Tensor& tensor, Index column) {
    return sizes.is_site_level() ? element(tensor, 0, column)
                                 : element(tensor, 1, column) - element(tensor, 0, column);
  };
  network.head = pack(
      2, 2 * padded, Arithmetic::kFloat,
      [&, weight = &model.weights.at("fc1.weight")](Index strand, Index column) {
        return logit(*weight, strand * 2 * hidden + of_both_directions(column));
      },
      [&](Index strand) { return strand == 0 ? logit(model.weights.at("fc1.bias"), 0) : 0; });
  return network;
}

PackedConvolutions pack_convolutions(const Weights& weights, Index steps, Index inputs) {
  PackedConvolutions network{steps, inputs};
  for (std::string name;
       weights.contains((name = "layer" + std::to_string(network.layers.size())) + ".weight");) {
    const Tensor& weight = weights.at(name + ".weight");
    const auto columns = static_cast<Index>(weight.shape[1]);
    network.layers.push_back(
        {pack(
             static_cast<Index>(weight.shape[0]), columns, Arithmetic::kFloat,
             [&](Index row, Index column) { return element(weight, row, column); },
             [&](Index row) { return element(weights.at(name + ".bias"), row, 0); }),
         columns / inputs});
    inputs = static_cast<Index>(weight.shape[0]) / 2;
  }
  return network;
}

}  // namespace ccsflow::ccsmeth
