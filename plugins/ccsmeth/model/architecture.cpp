#include "ccsmeth/model/architecture.hpp"

#include <cmath>
#include <numeric>
#include <random>

#include "ccsflow/git_blob.hpp"
#include "common/error.hpp"

namespace ccsflow::ccsmeth {
namespace {

Model load(const std::filesystem::path& file) {
  Model model{{}, read_checkpoint(file), git_blob_id(file)};
  const auto size = [&](const std::string& name, std::size_t axis) -> std::int64_t {
    const auto tensor = model.weights.find(name);
    return tensor == model.weights.end() || tensor->second.shape.size() != 2
               ? 0
               : tensor->second.shape[axis];
  };
  Architecture& sizes = model.architecture;
  sizes = {0, size(gru_tensor("weight_hh", 0, 0), 1), size("embed.weight", 1),
           size("embed.weight", 0), 1};
  while (model.weights.contains(gru_tensor("weight_hh", sizes.layers, 0))) ++sizes.layers;
  if (!sizes.is_site_level() && size("fc1.weight", 1) != 2 * sizes.hidden) sizes.strands = 2;
  if (sizes.layers == 0 ||
      (!sizes.is_site_level() && sizes.vocabulary < Architecture{}.vocabulary)) {
    bio::reject(file, "it is not one of ccsmeth's GRU models");
  }
  const auto shapes = sizes.shapes();
  for (const auto& [name, shape] : shapes) {
    if (model.weights.contains(name) && model.weights[name].shape == shape) continue;
    bio::reject(
        file,
        "it is not ccsmeth's attbigru model with the usual features: {} must have the shape {}",
        name, fmt::join(shape, "x"));
  }
  for (const auto& [name, tensor] : model.weights) {
    if (!shapes.contains(name))
      bio::reject(file, "it is a variant of ccsmeth's model that is not supported: it has {}",
                  name);
  }
  return model;
}

}  // namespace

std::map<std::string, std::vector<std::int64_t>> Architecture::shapes() const {
  const std::int64_t classes = is_site_level() ? 1 : 2;
  std::map<std::string, std::vector<std::int64_t>> all = {
      {"_att3.Wa.weight", {hidden, 2 * hidden}},
      {"_att3.Ua.weight", {hidden, 2 * hidden}},
      {"_att3.va.weight", {1, hidden}},
      {"fc1.weight", {classes, strands * 2 * hidden}},
      {"fc1.bias", {classes}}};
  if (!is_site_level()) all["embed.weight"] = {vocabulary, embedding};
  for (std::int64_t layer = 0; layer < layers; ++layer) {
    for (const int direction : {0, 1}) {
      all[gru_tensor("weight_ih", layer, direction)] = {3 * hidden,
                                                        layer == 0 ? inputs() : 2 * hidden};
      all[gru_tensor("weight_hh", layer, direction)] = {3 * hidden, hidden};
      all[gru_tensor("bias_ih", layer, direction)] =
          all[gru_tensor("bias_hh", layer, direction)] = {3 * hidden};
    }
  }
  return all;
}

double Architecture::multiply_adds() const {
  return static_cast<double>(steps() * hidden *
                             (6 * (inputs() + hidden) + 18 * (layers - 1) * hidden + 2 * hidden));
}

Model load_read_model(const std::filesystem::path& file) {
  Model model = load(file);
  if (model.architecture.is_site_level())
    bio::reject(file, "it is a site-level (aggregate) model, and a read-level one is needed");
  return model;
}

Model load_site_model(const std::filesystem::path& file) {
  Model model = load(file);
  if (!model.architecture.is_site_level())
    bio::reject(file, "it is a read-level model, and a site-level (aggregate) one is needed");
  return model;
}

Weights random_weights(const std::map<std::string, std::vector<std::int64_t>>& shapes,
                       std::uint64_t seed) {
  std::mt19937_64 random(seed);
  Weights weights;
  for (const auto& [name, shape] : shapes) {
    const std::int64_t fan_in = name.starts_with("rnn.") ? shape[0] / 3 : shape.back();
    const float bound = name.starts_with("embed.") ? 1 : 1 / std::sqrt(static_cast<float>(fan_in));
    std::uniform_real_distribution<float> uniform(-bound, bound);
    Tensor& tensor = weights[name] = {shape, {}};
    tensor.values.resize(
        std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies()));
    for (float& value : tensor.values) value = uniform(random);
  }
  return weights;
}

}  // namespace ccsflow::ccsmeth
