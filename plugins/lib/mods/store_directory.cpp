#include <nlohmann/json.hpp>

#include "lib/mods/store_format.hpp"

namespace ccsflow::bio {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StoreSettings, nanopore, strands_apart, failed_in_coverage,
                                   methods, callers, instruments)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ReadSummary, reads, bases, mapped, tagged, lengths, with_calls,
                                   without_calls, other_haplotypes, skipped, outcomes, likelihoods,
                                   calls_off_sites, has_hydroxy, uncounted)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StoreBlock, offset, bytes, start, end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StoredContig, name, length, depths, blocks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StoreDirectory, settings, summary, contigs)

std::string encode_directory(const StoreDirectory& directory) {
  std::string bytes;
  nlohmann::json::to_cbor(directory, bytes);
  return compress_frame(bytes);
}

StoreDirectory decode_directory(std::string_view frame, const fs::path& file) {
  try {
    return nlohmann::json::from_cbor(decompress_frame(frame, file)).get<StoreDirectory>();
  } catch (const nlohmann::json::exception&) {
    reject(file, "this call store's directory is damaged");
  }
}

}  // namespace ccsflow::bio
