#include "simulate/genome.hpp"

#include <algorithm>

namespace ccsflow::simulate {
namespace {

constexpr std::size_t kIslandSpacing = 25'000;
constexpr std::size_t kIslandLength = 1200;
constexpr std::size_t kDomainLength = 800;
constexpr double kSnvRate = 1.3e-3;

bool in_island(std::size_t position) {
  return (position + kIslandSpacing / 4) % kIslandSpacing < kIslandLength;
}

std::string make_bases(std::size_t length, Random& random) {
  std::discrete_distribution<int> background{29, 21, 21, 29};
  std::discrete_distribution<int> island{20, 30, 30, 20};
  std::string bases;
  while (bases.size() < length) {
    const bool rich = in_island(bases.size());
    const char base = "ACGT"[rich ? island(random) : background(random)];
    if (rich || base != 'G' || !bases.ends_with('C') || random() % 5 == 0) bases += base;
  }
  return bases;
}

void methylate(Chromosome& chromosome, Random& random) {
  std::uniform_real_distribution<float> domain(0.6F, 0.95F);
  std::vector<float> levels(chromosome.reference.size());
  float level = 0;
  for (std::size_t i = 0; i < levels.size(); ++i) {
    if (i % kDomainLength == 0) level = domain(random);
    levels[i] = in_island(i) ? 0.05F : level;
    const bool island_starts = i > 0 && in_island(i) && !in_island(i - 1);
    if (island_starts && i / kIslandSpacing % 2 == 1 && i + kIslandLength < levels.size()) {
      chromosome.planted.push_back({i, i + kIslandLength, random() % 2});
    }
  }
  chromosome.methylation = {levels, levels};
  for (const PlantedRegion& region : chromosome.planted) {
    std::fill_n(&chromosome.methylation.at(region.methylated_haplotype)[region.start],
                kIslandLength, 0.92F);
  }
}

}  // namespace

Chromosome make_chromosome(std::string name, std::size_t length, Random& random) {
  Chromosome chromosome{std::move(name), make_bases(length, random)};
  chromosome.haplotypes = {chromosome.reference, chromosome.reference};
  std::geometric_distribution<std::size_t> gap(kSnvRate);
  for (std::size_t position = gap(random); position < length; position += 1 + gap(random)) {
    const char base = other_base(chromosome.reference[position], random);
    const std::size_t carriers = 1 + random() % 3;  // a bit for each haplotype
    for (const std::size_t haplotype : {0U, 1U}) {
      if ((carriers >> haplotype & 1U) != 0) chromosome.haplotypes.at(haplotype)[position] = base;
    }
    chromosome.snvs.push_back(
        {position, {chromosome.haplotypes[0][position], chromosome.haplotypes[1][position]}});
  }
  methylate(chromosome, random);
  return chromosome;
}

}  // namespace ccsflow::simulate
