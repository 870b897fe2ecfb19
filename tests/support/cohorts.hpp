#pragma once

// Made-up people who share a genome and differ in its methylation.

#include <random>

#include "lib/genome/intervals.hpp"
#include "lib/mods/placed_calls.hpp"

namespace ccsflow::test {

/// The genome has chr1, a shorter chrX and chrM, with an island every 6 kb. On chr1, of every ten
/// islands the first is imprinted, the second varies widely between people, the third is half
/// methylated, and the rest are unmethylated. A female's second X has its islands methylated.
///
/// Each person deviates in each island and each stretch between, each molecule deviates from its
/// person, and calls are sometimes wrong.
class Population {
 public:
  static constexpr int kReadLength = 8000;

  struct Person {
    unsigned seed = 1;
    bool female = false;
    double depth = 20;
    double error_rate = 0.07;
    bool phased = true;
    /// Added to the level of these islands, on each haplotype.
    std::map<std::size_t, std::array<double, 2>> changes{};
    /// The correlation of one molecule's CpGs within an island or a stretch.
    double coherence = 0.3;
  };

  explicit Population(std::size_t autosomal_islands = 60);

  void write_fasta(const std::filesystem::path& path) const;
  void write_store(const std::filesystem::path& path, const Person& person) const;
  /// Sorted, with HP and PS. A person is heterozygous at about every 700th base.
  void write_sam(const std::filesystem::path& path, const Person& person) const;

  std::vector<bio::Interval> islands;  ///< those of chr1 first

 private:
  struct Stretch {
    std::uint32_t end;
    std::optional<std::size_t> island;
  };
  struct Contig {
    std::string name;
    std::string bases{};
    std::vector<std::uint32_t> cpgs{};
    std::vector<Stretch> stretches{};
  };

  void add_contig(const std::string& name, std::size_t count, std::mt19937& random);
  static std::array<double, 2> levels_of(const Contig& contig, const Stretch& stretch,
                                         const Person& person, std::mt19937& random);
  static std::vector<bio::PlacedRead> reads_of(const Contig& contig, const Person& person);

  std::vector<Contig> contigs_;
};

}  // namespace ccsflow::test
