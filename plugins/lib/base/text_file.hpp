#pragma once

#include <htslib/bgzf.h>
#include <htslib/kstring.h>

#include <charconv>
#include <fstream>
#include <optional>
#include <span>

#include "lib/base/error.hpp"

namespace ccsflow::bio {

/// Reads the lines of a plain, gzipped or bgzipped file.
class LineReader {
 public:
  explicit LineReader(fs::path path);
  LineReader(const LineReader&) = delete;
  LineReader& operator=(const LineReader&) = delete;
  ~LineReader();

  /// The next line without its ending, valid until the next call.
  std::optional<std::string_view> next();

  template <typename... Args>
  [[noreturn]] void reject_line(fmt::format_string<Args...> format, Args&&... args) const {
    reject(fmt::format("{}:{}", path_.string(), number_), format, std::forward<Args>(args)...);
  }

 private:
  fs::path path_;
  BGZF* file_ = nullptr;
  kstring_t line_{};
  std::size_t number_ = 0;
};

/// Cuts `line` into at most fields.size() parts, and returns how many.
std::size_t split_fields(std::string_view line, std::span<std::string_view> fields,
                         char delimiter = '\t');

template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value)
                                                                  : std::nullopt;
}

class TextWriter {
 public:
  explicit TextWriter(fs::path path) : path_(std::move(path)), file_(path_, std::ios::binary) {
    check_write(file_.good(), path_);
  }

  template <typename... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    fmt::memory_buffer text;
    fmt::format_to(fmt::appender(text), format, std::forward<Args>(args)...);
    write({text.data(), text.size()});
  }
  void write(std::string_view text);
  /// The file is whole only once this has returned.
  void close();

 private:
  fs::path path_;
  std::ofstream file_;
};

}  // namespace ccsflow::bio
