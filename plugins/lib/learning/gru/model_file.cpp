// Recognises which of ccsmeth's models a checkpoint holds.

#include "ccsflow/git_blob.hpp"
#include "lib/base/error.hpp"
#include "lib/learning/gru/architecture.hpp"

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
    if (!shapes.contains(name)) {
      bio::reject(file, "it is a variant of ccsmeth's model that is not supported: it has {}",
                  name);
    }
  }
  return model;
}

}  // namespace

Model load_read_model(const std::filesystem::path& file) {
  Model model = load(file);
  if (model.architecture.is_site_level()) {
    bio::reject(file, "it is a site-level (aggregate) model, and a read-level one is needed");
  }
  return model;
}

Model load_site_model(const std::filesystem::path& file) {
  Model model = load(file);
  if (!model.architecture.is_site_level()) {
    bio::reject(file, "it is a read-level model, and a site-level (aggregate) one is needed");
  }
  return model;
}

}  // namespace ccsflow::ccsmeth
