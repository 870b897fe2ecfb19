#pragma once

// The container of tiles, profiles and backgrounds, with numbers in little-endian order:
//
//   "ccsflow KIND\n", and the version as 4 bytes
//   blocks     each a zstd frame with a checksum, or no bytes if it is empty
//   header     one more such frame, of tab-separated lines that each start with a key
//   where each of those frames ends in the file, and then how many there are, as 8 bytes each

#include <cmath>
#include <cstring>
#include <vector>

#include "lib/base/text_file.hpp"

namespace ccsflow::cohort {

using namespace bio;

struct Format {
  std::string_view kind;
  std::uint32_t version;
};

using HeaderLine = std::vector<std::string>;

class BlockWriter {
 public:
  BlockWriter(const fs::path& path, Format format);

  template <typename Number>
  void add(const std::vector<Number>& numbers) {
    add_frame({reinterpret_cast<const char*>(numbers.data()), std::span(numbers).size_bytes()});
  }
  /// The file is whole only once this has returned.
  void close(const std::vector<HeaderLine>& header);

 private:
  void add_frame(std::string_view bytes);
  void write(std::string_view bytes);

  TextWriter out_;
  std::uint64_t size_ = 0;
  std::vector<std::uint64_t> ends_;
};

/// Keeps no file open, so a cohort may have any number. It may be used from several threads.
class BlockReader {
 public:
  /// Refuses a file of another kind or version, or a damaged one.
  BlockReader(fs::path path, Format format);

  const fs::path& path() const { return path_; }
  std::size_t blocks() const { return bounds_.size() - 2; }
  bool is_empty(std::size_t block) const { return bounds_.at(block) == bounds_.at(block + 1); }

  /// Refuses a block that holds neither nothing nor `count` numbers.
  template <typename Number>
  std::vector<Number> read(std::size_t block, std::size_t count) const {
    const std::string bytes = frame(block);
    if (bytes.empty()) return {};
    expect(bytes.size() == count * sizeof(Number));
    std::vector<Number> numbers(count);
    std::memcpy(numbers.data(), bytes.data(), bytes.size());
    return numbers;
  }

  /// The lines of the header that have this key, without it. Each must have `cells` cells.
  std::vector<HeaderLine> lines(std::string_view key, std::size_t cells) const;
  /// The one cell of the one line that has this key.
  std::string value(std::string_view key) const;
  /// Of a cell that must be a number, not below 0.
  double number(const std::string& cell) const;
  /// Refuses the file as damaged unless `sound`.
  void expect(bool sound) const;

 private:
  std::string bytes_at(std::uint64_t offset, std::uint64_t count) const;
  std::string frame(std::size_t index) const;

  fs::path path_;
  Format format_;
  std::vector<std::uint64_t> bounds_;
  std::vector<HeaderLine> header_;
};

/// A value from 0 to `max` as 16 bits, and back.
inline std::uint16_t to_fixed(double value, double max) {
  return static_cast<std::uint16_t>(std::lround(std::clamp(value / max, 0.0, 1.0) * UINT16_MAX));
}
inline double from_fixed(std::uint16_t value, double max) { return value * (max / UINT16_MAX); }

}  // namespace ccsflow::cohort
