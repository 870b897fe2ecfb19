#include "tests/support/reads.hpp"

#include <array>

namespace ccsflow::test {

std::vector<bio::Record> read_all(const std::filesystem::path& bam) {
  std::vector<bio::Record> reads;
  for (bio::BamReader reader(bam); bio::Record read = reader.next();) {
    reads.push_back(std::move(read));
  }
  return reads;
}

Calls calls_by_htslib(const bam1_t& read, int code) {
  Calls calls;
  const std::unique_ptr<hts_base_mod_state, decltype(&hts_base_mod_state_free)> state(
      hts_base_mod_state_alloc(), &hts_base_mod_state_free);
  if (bam_parse_basemod(&read, state.get()) != 0) return calls;
  std::array<hts_base_mod, 8> found{};
  for (int i = 0; i < read.core.l_qseq; ++i) {
    const int count = bam_mods_at_next_pos(&read, state.get(), found.data(), found.size());
    for (const hts_base_mod& mod :
         std::span(found).first(static_cast<std::size_t>(std::max(count, 0)))) {
      if (mod.modified_base != code || mod.strand != 0) continue;
      calls[{bam_get_qname(&read), bam_is_rev(&read) ? read.core.l_qseq - 1 - i : i}] = mod.qual;
    }
  }
  return calls;
}

Calls calls_by_htslib(const std::filesystem::path& bam, int code) {
  Calls calls;
  for (const bio::Record& read : read_all(bam)) calls.merge(calls_by_htslib(*read, code));
  return calls;
}

}  // namespace ccsflow::test
