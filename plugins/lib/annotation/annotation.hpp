#pragma once

// The genes and CpG islands near a region.

#include "ccsflow/plugin.hpp"
#include "lib/annotation/genes.hpp"

namespace ccsflow::bio {

inline constexpr Input kGenesInput = optional_file("genes", "GTF, GFF3 or BED of genes");
inline constexpr Input kIslandsInput = optional_file("islands", "BED of CpG islands");

class Annotation {
 public:
  /// Either may be empty.
  Annotation(std::vector<Gene> genes, std::vector<Interval> islands);
  /// From a stage's kGenesInput and kIslandsInput.
  explicit Annotation(const Context& context);

  const std::vector<Gene>& genes() const { return genes_; }
  const std::vector<Interval>& islands() const { return islands_; }

  struct Label {
    std::string gene = ".";
    /// 0 for an overlap, and otherwise one more than the bases between.
    std::optional<std::int64_t> gene_distance{};
    std::string island = ".";  ///< the place of the one that overlaps most, as in chr1:28735-29737
  };
  /// Of several genes that overlap, the one whose start is nearest is named.
  Label label(const Interval& region) const;

  /// Fills the members `gene`, `gene_distance` and `island` of a table's row from its `chrom`,
  /// `start` and `end`.
  template <typename Row>
  void fill(Row& row) const {
    Label found = label({row.chrom, row.start, row.end});
    row.gene = std::move(found.gene);
    row.gene_distance = found.gene_distance;
    row.island = std::move(found.island);
  }

  /// Those that overlap, in order of their starts.
  std::vector<Gene> genes_in(const Interval& window) const;
  std::vector<Interval> islands_in(const Interval& window) const;
  /// Those of exactly this name, or else those of this name in other letter case. A name can have
  /// several places, as on X and Y.
  std::vector<Gene> genes_named(std::string_view name) const;

 private:
  std::vector<Gene> genes_;
  std::vector<Interval> islands_;
  IntervalIndex gene_index_;
  IntervalIndex island_index_;
};

}  // namespace ccsflow::bio
