// A pore table, and after a form feed a list of its k-mers.

#include "lib/pores/pore_table.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace ccsflow::fuzz {

using namespace nanopore;

std::vector<std::string> seeds() {
  std::string pairs = "#kit\tr9.4_450bps\n#alphabet\tgpc\nkmer\tlevel_mean\tlevel_stdv\n";
  for (const char first : std::string_view("ACGMT")) {
    for (const char second : std::string_view("ACGMT")) {
      pairs += std::string{first, second} + "\t80\t2\n";
    }
  }
  return {pairs + "\fGM\nMA\n", "A 1 1 1 1\r\nC 2 1\r\nG 3 1\r\nT 4 1\r\n",
          "#motif,GATC,GMTC\n\"a\",1e2,.5\nc,1,1\ng,1,1\nm,1,1\nt,1,1\n\f#kept\nm\n"};
}

void parse(std::string_view bytes) {
  const std::size_t cut = std::min(bytes.find('\f'), bytes.size());
  const PoreTable table = read_pore_table(file_holding(bytes.substr(0, cut)));
  write_pore_table("copy", table);
  try {
    const PoreTable copy = read_pore_table("copy");
    if (copy.levels.size() != table.levels.size() || copy.kit != table.kit ||
        copy.levels.back().mean != table.levels.back().mean) {
      std::abort();
    }
  } catch (const Refusal&) {
    std::abort();
  }
  for (const Rank rank : table.modified_ranks()) {
    if (table.unmodified(rank) >= table.levels.size()) std::abort();
  }
  if (cut == bytes.size()) return;
  for (const Rank rank : read_kmer_list(file_holding(bytes.substr(cut + 1)), table)) {
    if (!table.motif.allows(table.kmer(rank))) std::abort();
  }
}

}  // namespace ccsflow::fuzz
