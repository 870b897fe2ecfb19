#include "nanopore_lab/signal_model.hpp"

#include "lib/learning/examples.hpp"
#include "lib/learning/weights.hpp"
#include "nanopore_lab/site_windows.hpp"

namespace ccsflow::nanopore {
namespace {

/// Covers the windows' features and the order of the weights too.
constexpr float kModelFormat = 1;

struct Size {
  std::int64_t SignalDesign::*member;
  Parameter parameter;
};
/// At the upper limits, the state of training still fits in a checkpoint.
constexpr std::array kSizes{
    Size{&SignalDesign::bases, integer("bases", "17", "Around the site; odd", "1", "17")},
    Size{&SignalDesign::samples, integer("samples", "360", "Of raw signal", "32", "360")},
    Size{&SignalDesign::embedding, integer("embedding", "128", "Values for a base", "1", "512")},
    Size{&SignalDesign::layers, integer("layers", "3", "Of the bidirectional LSTM", "1", "6")},
    Size{&SignalDesign::hidden, integer("hidden", "256", "Units in each direction", "2", "320")},
    Size{&SignalDesign::blocks, integer("blocks", "11", "Inception blocks", "0", "32")},
    Size{&SignalDesign::channels,
         integer("channels", "48", "In each of their branches", "3", "48")}};

}  // namespace

std::vector<Parameter> design_parameters() {
  std::vector<Parameter> parameters;
  for (const Size& size : kSizes) parameters.push_back(size.parameter);
  return parameters;
}

SignalDesign design_from(const Context& context) {
  SignalDesign design{};
  for (const Size& size : kSizes) design.*size.member = context.integer(size.parameter.name);
  if (design.bases % 2 == 0) throw Refusal("--bases must be odd, to have the site in its middle");
  return design;
}

void write_signal_model(const fs::path& file, const SignalModel& model, const PoreTable& table) {
  std::vector<float> sizes;
  for (const Size& size : kSizes) sizes.push_back(static_cast<float>(model.design.*size.member));
  const std::string chemistry = chemistry_of(table);
  Weights tensors;
  put_values(tensors, "nanopore.format", {kModelFormat});
  put_values(tensors, "sizes", sizes);
  put_values(tensors, "chemistry", {chemistry.begin(), chemistry.end()});
  put_values(tensors, "seen", {model.seen.begin(), model.seen.end()});
  put_values(tensors, "weights", model.weights);
  write_checkpoint(file, tensors);
}

SignalModel read_signal_model(const fs::path& file, const PoreTable& table) {
  Weights tensors = read_checkpoint(file);
  const auto expect = [&](bool sound) {
    if (!sound) bio::reject(file, "it is not a model from nanopore.train_network");
  };
  const auto take = [&](const char* name) {
    expect(tensors.contains(name));
    return std::move(tensors[name].values);
  };
  if (const float format = take("nanopore.format")[0]; format != kModelFormat) {
    bio::reject(file, "it has format {}, and this ccsflow reads format {}", format, kModelFormat);
  }
  if (const auto codes = take("chemistry"); !std::ranges::equal(codes, chemistry_of(table))) {
    std::string text;
    for (const float code : codes) text += static_cast<char>(std::clamp(code, 32.0F, 126.0F));
    bio::reject(file, "it was trained on {}, but the table has {}", text, chemistry_of(table));
  }
  SignalModel model{{}, {}, take("weights")};
  const std::vector<float> sizes = take("sizes");
  expect(sizes.size() == kSizes.size());
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    const auto& [member, parameter] = kSizes.at(i);
    expect(sizes[i] >= std::stof(parameter.minimum) && sizes[i] <= std::stof(parameter.maximum));
    model.design.*member = static_cast<std::int64_t>(sizes[i]);
  }
  for (const float rank : take("seen")) {
    expect(rank >= 0 && rank < static_cast<float>(table.levels.size()));
    model.seen.push_back(static_cast<Rank>(rank));
  }
  return model;
}

}  // namespace ccsflow::nanopore
