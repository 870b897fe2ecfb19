#pragma once

#include <fstream>
#include <functional>
#include <map>

#include "lib/base/error.hpp"
#include "lib/pores/signal/codec.hpp"

namespace ccsflow::nanopore {

namespace fs = std::filesystem;

/// A SLOW5 or BLOW5 file. It holds no descriptor, so a run may have thousands, and threads may
/// share it.
class SignalFile {
 public:
  /// Reads the header. Refuses a truncated file and other formats.
  explicit SignalFile(fs::path path);

  const fs::path& path() const { return path_; }
  /// The values of a header attribute in all read groups, with tabs between; empty if absent.
  std::string attribute(const std::string& name) const;

  /// Calls `visit(read_id, offset)` for each record, without decoding its samples.
  void scan(const std::function<void(const std::string&, std::uint64_t)>& visit) const;
  Signal read(std::uint64_t offset) const;

 private:
  std::ifstream open(std::uint64_t offset) const;
  void read_binary_header(std::string_view preamble);
  void read_header_lines(std::istream& in);
  /// Up to `limit` bytes of a binary record, or a whole line. Moves `offset` to the next record.
  std::string stored_record(std::ifstream& in, std::uint64_t& offset, std::size_t limit) const;
  [[noreturn]] void reject_record(std::uint64_t offset) const;

  fs::path path_;
  Encoding encoding_;
  std::map<std::string, std::string> attributes_;
  std::uint64_t first_ = 0;
  std::uint64_t end_ = 0;
};

/// What precedes the records of a BLOW5 file in kWrittenEncoding. kBlow5End must follow them.
std::string blow5_header(const std::map<std::string, std::string>& attributes);

}  // namespace ccsflow::nanopore
