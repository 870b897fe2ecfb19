#pragma once

#include <array>
#include <optional>
#include <random>
#include <string>
#include <vector>

namespace ccsflow::simulate {

using Random = std::mt19937_64;

struct Snv {
  std::size_t position;
  std::array<char, 2> bases;  ///< on each haplotype
};

/// A CpG island that is methylated on one haplotype only.
struct PlantedRegion {
  std::size_t start;
  std::size_t end;
  std::size_t methylated_haplotype;
};

/// One diploid chromosome: CpG-poor and mostly methylated, with unmethylated islands.
struct Chromosome {
  std::string name;
  std::string reference{};
  std::array<std::string, 2> haplotypes{};
  std::array<std::vector<float>, 2> methylation{};  ///< the chance, at each position of a haplotype
  std::vector<float> mean_methylation{};            ///< at each position of the reference
  std::vector<Snv> snvs{};
  std::vector<PlantedRegion> planted{};
};

struct Difficulties {
  /// Indels, a near-identical duplication in every 250 kb, and a run of homozygosity in every 1 Mb.
  bool structure = false;
  bool haploid = false;
  /// Make the parent who gave this haplotype: 0 is the father, and 1 the mother.
  std::optional<std::size_t> parent{};
};

Chromosome make_chromosome(std::string name, std::size_t length, const Difficulties& difficulties,
                           Random& random);

inline char other_base(char base, Random& random) {
  const std::string_view bases = "ACGTACG";
  return bases[bases.find(base) + 1 + random() % 3];
}

}  // namespace ccsflow::simulate
