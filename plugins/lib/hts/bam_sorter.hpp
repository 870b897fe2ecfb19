#pragma once

#include "lib/hts/bam.hpp"

namespace ccsflow::bio {

inline constexpr std::size_t kSortMemory = std::size_t{1} << 30U;

/// Sorts records into an indexed BAM, through files in `scratch` once they outgrow `memory`.
class BamSorter {
 public:
  BamSorter(Header header, fs::path scratch, std::size_t memory, int threads)
      : header_(std::move(header)),
        scratch_(std::move(scratch)),
        memory_(memory),
        threads_(threads) {}

  void add(Record read);
  void finish(const fs::path& path);

 private:
  void write_held(const fs::path& path,
                  BamWriter::Purpose purpose = BamWriter::Purpose::kIntermediate);

  Header header_;
  fs::path scratch_;
  std::size_t memory_;
  int threads_;
  std::vector<Record> held_;
  std::size_t held_bytes_ = 0;
  std::vector<fs::path> runs_;
};

}  // namespace ccsflow::bio
