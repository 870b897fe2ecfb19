#pragma once

// One file of a call store, with numbers in little-endian order:
//
//   kStoreMagic, and the version as 4 bytes
//   blocks      each a zstd frame that holds reads of one contig, a column at a time
//   directory   a zstd frame that holds a StoreDirectory as CBOR
//   the directory's offset, as 8 bytes
//
// Frames carry checksums, so damage is refused and never counted.

#include "lib/mods/call_store.hpp"

namespace ccsflow::bio {

inline constexpr std::string_view kStoreMagic = "ccsflow calls\n";
inline constexpr std::uint32_t kStoreVersion = 1;

struct StoreDirectory {
  StoreSettings settings;
  ReadSummary summary;
  std::vector<StoredContig> contigs;
};

// Decoding refuses `file` if the frame is damaged.
std::string encode_block(std::span<const PlacedRead> reads);
/// Keeps the memory that `reads` has.
void decode_block(std::string_view frame, const fs::path& file, std::vector<PlacedRead>& reads);
std::string encode_directory(const StoreDirectory& directory);
StoreDirectory decode_directory(std::string_view frame, const fs::path& file);

template <typename Number>
std::string_view bytes_of(const Number& number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

std::string compress_frame(std::string_view bytes);
std::string decompress_frame(std::string_view frame, const fs::path& file);

}  // namespace ccsflow::bio
