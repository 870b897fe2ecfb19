#include "cohort/design.hpp"

#include <cmath>
#include <numeric>
#include <set>

#include "ccsflow/table.hpp"
#include "lib/base/text_file.hpp"

namespace ccsflow::cohort {
namespace {

std::optional<double> quantity_of(const std::string& text) {
  const auto number = bio::parse_number<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::vector<Values> columns_for(const Values& in_first_group,
                                std::span<const Covariate> covariates) {
  std::vector<Values> columns{Values(in_first_group.size(), 1)};
  for (const Covariate& covariate : covariates) {
    std::ranges::move(covariate.columns(), std::back_inserter(columns));
  }
  columns.push_back(in_first_group);
  return columns;
}

}  // namespace

bool Covariate::is_quantity() const {
  constexpr std::size_t kMaxNumberedLabels = 10;
  const std::set<std::string> distinct(values.begin(), values.end());
  const auto text = std::ranges::find_if_not(
      distinct, [](const std::string& value) { return quantity_of(value).has_value(); });
  const auto numbers = std::ranges::count_if(
      distinct, [](const std::string& value) { return quantity_of(value).has_value(); });
  if (text != distinct.end()) {
    if (2 * numbers <= std::ssize(distinct)) return false;
    throw Refusal(fmt::format("--covariates: {} holds numbers, but also '{}'", name, *text));
  }
  const bool whole = std::ranges::all_of(distinct, [](const std::string& value) {
    return std::fmod(quantity_of(value).value(), 1) == 0;
  });
  return !whole || distinct.size() > std::min(kMaxNumberedLabels, values.size() / 2);
}

std::vector<Values> Covariate::columns() const {
  if (is_quantity()) {
    Values column;
    for (const std::string& value : values) column.push_back(quantity_of(value).value());
    const double mean =
        std::accumulate(column.begin(), column.end(), 0.0) / static_cast<double>(column.size());
    for (double& value : column) value -= mean;
    return {column};
  }
  std::map<std::string, Values> indicators;
  for (std::size_t i = 0; i < values.size(); ++i) {
    indicators.try_emplace(folded(values[i]), values.size()).first->second[i] = 1;
  }
  std::vector<Values> columns;
  for (auto label = std::next(indicators.begin()); label != indicators.end(); ++label) {
    columns.push_back(std::move(label->second));
  }
  return columns;
}

std::vector<Values> design_columns(const Values& in_first_group,
                                   const std::vector<Covariate>& covariates) {
  const auto first = std::ranges::count(in_first_group, 1);
  const auto second = std::ssize(in_first_group) - first;
  if (std::min(first, second) < 2) {
    throw Refusal(fmt::format(
        "--compare: the groups have {} and {} samples, and each needs two to show how people vary. "
        "For one sample against others, see cohort/outliers.tsv; --dmr_caller dss takes groups of "
        "one",
        first, second));
  }
  const Values equal(in_first_group.size(), 1);
  std::vector<std::string> names;
  for (const Covariate& covariate : covariates) {
    if (covariate.columns().empty()) continue;
    names.push_back(covariate.name);
    if (!LinearFit(columns_for(in_first_group, {&covariate, 1}), equal).is_confounded()) continue;
    throw Refusal(fmt::format(
        "--compare: the groups are wholly confounded with {0}: a sample's {0} tells its group, so "
        "any difference could be due to either",
        covariate.name));
  }
  std::vector<Values> columns = columns_for(in_first_group, covariates);
  const LinearFit fit(columns, equal);
  if (fit.is_confounded()) {
    throw Refusal(fmt::format(
        "--compare: the groups are wholly confounded with {} together, so any difference could be "
        "due to those",
        fmt::join(names, " and ")));
  }
  if (!fit.is_estimable()) {
    throw Refusal(fmt::format("--compare: {} samples are too few to allow for {}", equal.size(),
                              fmt::join(names, " and ")));
  }
  return columns;
}

}  // namespace ccsflow::cohort
