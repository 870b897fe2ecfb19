#pragma once

#include <compare>

#include "lib/hts/bam.hpp"

namespace ccsflow::reads {

/// True for a UUID, which is how a nanopore instrument names a read.
bool is_nanopore_name(std::string_view name);
/// True for a name such as m64011_190830_220126/17/ccs.
bool is_pacbio_name(std::string_view name);

/// What makes two primary records the same read. An instrument's name stands for one molecule,
/// however it was basecalled or trimmed. Other names, such as read1, recur between files by chance,
/// so the bases count too. With 128 bits, no two reads of a sample share one by accident.
struct ReadIdentity {
  explicit ReadIdentity(const bam1_t& read);
  ReadIdentity() = default;

  std::uint64_t high = 0;
  std::uint64_t low = 0;

  auto operator<=>(const ReadIdentity&) const = default;
};

/// The identities of the reads of one or more files, at 16 bytes a read.
class ReadCensus {
 public:
  void add(const bam1_t& read);
  /// Refuses a read that was added twice. `files` are those that were added, and are read again
  /// only to name it.
  void expect_distinct(const std::vector<std::filesystem::path>& files);
  /// Writes the identities in order. Call it after expect_distinct.
  void save(const std::filesystem::path& file) const;

 private:
  std::vector<ReadIdentity> reads_;
};

/// Refuses files that start with the same reads, as copies of one movie do. It is quick.
void expect_distinct_starts(const std::vector<std::filesystem::path>& files);
/// Refuses a read that is in two saved censuses, which are of the inputs with these names.
void expect_distinct_censuses(const std::vector<std::filesystem::path>& saved,
                              const std::vector<std::string>& names);

}  // namespace ccsflow::reads
