#include "lib/base/text_file.hpp"

#include <cstring>

namespace ccsflow::bio {

LineReader::LineReader(fs::path path) : path_(std::move(path)) {
  if (fs::is_directory(path_)) reject(path_, "it is a folder");
  file_ = bgzf_open(path_.c_str(), "r");
  if (!file_) reject(path_, "it cannot be read ({})", std::strerror(errno));
  if (bgzf_compression(file_) == 2 && bgzf_check_EOF(file_) == 0) {
    bgzf_close(file_);
    reject(path_, "it is truncated: its end-of-file marker is missing");
  }
}

LineReader::~LineReader() {
  std::free(line_.s);
  bgzf_close(file_);
}

std::optional<std::string_view> LineReader::next() {
  const int status = bgzf_getline(file_, '\n', &line_);
  if (status < -1 || file_->errcode != 0) {
    reject(path_, "it is corrupt or truncated after {} lines", number_);
  }
  if (status < 0) return std::nullopt;
  std::string_view line(line_.s, line_.l);
  if (++number_ == 1 && line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
  return line;
}

std::size_t split_fields(std::string_view line, std::span<std::string_view> fields,
                         char delimiter) {
  std::size_t count = 0;
  for (std::size_t start = 0, i = 0; i <= line.size() && count < fields.size(); ++i) {
    if (i < line.size() && line[i] != delimiter) continue;
    fields[count++] = line.substr(start, i - start);
    start = i + 1;
  }
  return count;
}

void TextWriter::write(std::string_view text) {
  check_write(file_.write(text.data(), std::ssize(text)).good(), path_);
}

void TextWriter::close() {
  file_.close();
  check_write(file_.good(), path_);
}

}  // namespace ccsflow::bio
