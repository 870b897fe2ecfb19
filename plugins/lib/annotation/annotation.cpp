#include "lib/annotation/annotation.hpp"

#include "ccsflow/table.hpp"

namespace ccsflow::bio {
namespace {

template <typename Item>
std::vector<Item> items_in(const std::vector<Item>& items, const IntervalIndex& index,
                           const Interval& window) {
  std::vector<Item> found;
  for (const std::size_t i : index.overlapping(window.contig, window.start, window.end)) {
    found.push_back(items[i]);
  }
  std::ranges::reverse(found);
  return found;
}

}  // namespace

Annotation::Annotation(std::vector<Gene> genes, std::vector<Interval> islands)
    : genes_(std::move(genes)),
      islands_(std::move(islands)),
      gene_index_({genes_.begin(), genes_.end()}),
      island_index_(islands_) {}

Annotation::Annotation(const Context& context)
    : Annotation(context.optional_input(kGenesInput.name)
                     ? read_genes(context.input(kGenesInput.name))
                     : std::vector<Gene>(),
                 context.optional_input(kIslandsInput.name)
                     ? read_intervals(context.input(kIslandsInput.name))
                     : std::vector<Interval>()) {}

Annotation::Label Annotation::label(const Interval& region) const {
  Label label;
  if (const std::vector<Gene> genes = genes_in(region); !genes.empty()) {
    const std::int64_t middle = (region.start + region.end) / 2;
    label.gene = std::ranges::min_element(genes, {}, [middle](const Gene& gene) {
                   return std::abs(gene.first_base() - middle);
                 })->name;
    label.gene_distance = 0;
  } else if (const auto nearest = gene_index_.nearest(region)) {
    label.gene = genes_[nearest->index].name;
    label.gene_distance = nearest->distance;
  }
  if (const std::vector<Interval> islands = islands_in(region); !islands.empty()) {
    label.island = std::ranges::max_element(islands, {}, [&](const Interval& island) {
                     return std::min(island.end, region.end) - std::max(island.start, region.start);
                   })->place();
  }
  return label;
}

std::vector<Gene> Annotation::genes_in(const Interval& window) const {
  return items_in(genes_, gene_index_, window);
}

std::vector<Interval> Annotation::islands_in(const Interval& window) const {
  return items_in(islands_, island_index_, window);
}

std::vector<Gene> Annotation::genes_named(std::string_view name) const {
  const std::string wanted = folded(name);
  std::vector<Gene> exact;
  std::vector<Gene> similar;
  for (const Gene& gene : genes_) {
    if (folded(gene.name) == wanted) (gene.name == name ? exact : similar).push_back(gene);
  }
  return exact.empty() ? similar : exact;
}

}  // namespace ccsflow::bio
