#pragma once

#include "lib/pores/signal/read_index.hpp"
#include "lib/pores/signal/signal_file.hpp"

namespace ccsflow::nanopore {

/// The signal files of a run, laid end to end so that one number places a record.
class SignalSet {
 public:
  /// A folder stands for the signal files anywhere under it.
  explicit SignalSet(const std::vector<fs::path>& paths);

  const std::vector<SignalFile>& files() const { return files_; }
  /// Where each file starts, and the last ends.
  const std::vector<std::uint64_t>& starts() const { return starts_; }

  /// Refuses a read that is there twice.
  ReadIndex make_index(int threads) const;
  std::optional<Signal> find(const ReadIndex& index, std::string_view read_id) const;

 private:
  std::size_t file_at(std::uint64_t place) const;
  Signal read(std::uint64_t place) const;

  std::vector<SignalFile> files_;
  std::vector<std::uint64_t> starts_{0};
};

}  // namespace ccsflow::nanopore
