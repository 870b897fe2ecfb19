#include "tests/support/molecules.hpp"

#include <algorithm>

namespace ccsflow::test {

std::string random_genome(std::size_t length, std::size_t spacing, std::mt19937& random) {
  std::string bases;
  while (bases.size() < length) {
    if (random() % spacing == 0) {
      bases += "CG";
    } else if (const char base = "ACGT"[random() % 4]; base != 'G' || !bases.ends_with('C')) {
      bases += base;
    }
  }
  return bases.substr(0, length);
}

std::string Molecule::sam_line() const {
  const std::string sequenced = reverse ? bio::reverse_complement(bases) : bases;
  const auto length = static_cast<int>(bases.size());
  std::string mm;
  std::string ml;
  for (const ModGroup& group : groups) {
    mm += group.head;
    const char counted = group.head[0];
    for (int i = 0, skipped = 0; i < length; ++i) {
      if (sequenced[i] != counted) continue;
      const int c = counted == 'G' ? i - 1 : i;
      const bool in_cpg = c >= 0 && sequenced.compare(c, 2, "CG") == 0;
      const int value = in_cpg ? group.likelihood(start + (reverse ? length - 2 - c : c)) : -1;
      if (value < 0) {
        ++skipped;
      } else {
        mm += fmt::format(",{}", std::exchange(skipped, 0));
        ml += fmt::format(",{}", value);
      }
    }
    mm += ';';
  }
  return fmt::format("{}\t{}\t{}\t{}\t60\t{}M\t*\t0\t0\t{}\t*{}{}\n", name, reverse ? 16 : 0,
                     contig, start + 1, length, bases,
                     groups.empty() ? "" : "\tMM:Z:" + mm + "\tML:B:C" + ml,
                     tags.empty() ? "" : "\t" + tags);
}

std::string to_sam(std::size_t length, std::vector<Molecule> molecules, const std::string& header) {
  std::ranges::stable_sort(molecules, {}, &Molecule::start);
  std::string text = fmt::format("@SQ\tSN:c\tLN:{}\n{}", length, header);
  for (const Molecule& molecule : molecules) text += molecule.sam_line();
  return text;
}

}  // namespace ccsflow::test
