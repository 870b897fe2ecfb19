#include "tests/support/stores.hpp"

#include "lib/mods/store_writer.hpp"

namespace ccsflow::test {

ContigReads read_store(const std::filesystem::path& store) {
  const bio::CallStore calls({store});
  const bio::StoredContig& contig = *std::ranges::max_element(
      calls.contigs(), {}, [](const bio::StoredContig& one) { return one.blocks.size(); });
  ContigReads found{contig.name, contig.length};
  calls.for_each_read(contig, [&](const bio::PlacedRead& read) { found.reads.push_back(read); });
  return found;
}

bio::CallStore write_store(const std::filesystem::path& store, std::vector<ContigReads> contigs) {
  bio::StoreWriter out(store);
  for (ContigReads& contig : contigs) {
    std::ranges::stable_sort(contig.reads, {}, &bio::PlacedRead::start);
    out.start_contig(contig.name, contig.length);
    for (const bio::PlacedRead& read : contig.reads) out.add(read);
  }
  out.close({}, {});
  return bio::CallStore({store});
}

}  // namespace ccsflow::test
