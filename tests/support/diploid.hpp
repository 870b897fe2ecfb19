#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace ccsflow::test {

/// A random contig named c1, two haplotypes of it, and aligned reads of those.
class Diploid {
 public:
  static constexpr int kLength = 60'000;
  static constexpr int kReadLength = 8'000;

  struct Snv {
    int position;
    char base;
    std::array<bool, 2> on_haplotype;
  };
  struct Reads {
    int coverage = 30;
    double second_share = 0.5;  ///< of the reads, from haplotype 2
    double error_rate = 0;
    unsigned seed = 1;
    /// May change a read's bases, given its start and its number.
    std::function<void(std::string&, int, int)> edit{};
  };

  /// An SNV about every 500 bases, a quarter of them homozygous. All people share the reference.
  explicit Diploid(unsigned person = 1);
  /// Has this one's first haplotype and `other`'s second.
  Diploid child_with(const Diploid& other) const;
  /// A base that the reference does not have there.
  char other_base(int position) const;

  void write_fasta(const std::filesystem::path& path) const;
  /// Sorted and indexed, with 5mC calls. A read's name starts with its haplotype, as in h1_.
  void write_bam(const std::filesystem::path& path, const Reads& settings) const;
  /// `cells` gives FORMAT and the sample's values, with a tab between them.
  std::string vcf(const std::function<std::string(const Snv&)>& cells,
                  const std::string& header_lines = "") const;
  static std::string unphased(const Snv& snv);
  static std::string phased_genotype(const Snv& snv, bool swapped = false);

  std::string reference;
  std::vector<Snv> snvs;
};

}  // namespace ccsflow::test
