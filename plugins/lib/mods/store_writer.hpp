#pragma once

#include "lib/base/text_file.hpp"
#include "lib/genome/targets.hpp"
#include "lib/mods/store_format.hpp"

namespace ccsflow::bio {

/// Writes one file of a call store.
class StoreWriter {
 public:
  explicit StoreWriter(const fs::path& path);

  /// Its depths are those of the bases on target.
  void start_contig(const std::string& name, std::int64_t length, ContigTargets targets = {});
  /// Reads come in order of their starts.
  void add(const PlacedRead& read);
  /// The file is whole only once this has returned.
  void close(StoreSettings settings, ReadSummary summary);

 private:
  void write(std::string_view bytes);
  void end_block();
  void end_contig();

  TextWriter out_;
  std::uint64_t offset_ = 0;
  std::vector<StoredContig> contigs_;
  std::vector<PlacedRead> block_;
  std::size_t block_calls_ = 0;
  // Of the present contig.
  ContigTargets targets_;
  std::vector<std::uint64_t> window_bases_;
};

}  // namespace ccsflow::bio
