#include "cohort/block_file.hpp"

#include <boost/algorithm/string/split.hpp>

#include "lib/base/typed_text.hpp"
#include "lib/mods/store_format.hpp"

namespace ccsflow::cohort {
namespace {

std::string magic_of(Format format) { return fmt::format("ccsflow {}\n", format.kind); }

template <typename Number>
Number number_in(std::string_view bytes) {
  Number number = 0;
  std::memcpy(&number, bytes.data(), sizeof number);
  return number;
}

}  // namespace

BlockWriter::BlockWriter(const fs::path& path, Format format) : out_(path) {
  write(magic_of(format));
  write(bytes_of(format.version));
}

void BlockWriter::write(std::string_view bytes) {
  out_.write(bytes);
  size_ += bytes.size();
}

void BlockWriter::add_frame(std::string_view bytes) {
  if (!bytes.empty()) write(compress_frame(bytes));
  ends_.push_back(size_);
}

void BlockWriter::close(const std::vector<HeaderLine>& header) {
  std::string text;
  for (const HeaderLine& line : header) text += fmt::format("{}\n", fmt::join(line, "\t"));
  add_frame(text);
  for (const std::uint64_t end : ends_) write(bytes_of(end));
  write(bytes_of(std::uint64_t{ends_.size()}));
  out_.close();
}

BlockReader::BlockReader(fs::path path, Format format) : path_(std::move(path)), format_(format) {
  constexpr std::uint64_t kWord = sizeof(std::uint64_t);
  const std::string magic = magic_of(format);
  const std::uint64_t first = magic.size() + sizeof format.version;
  const std::uint64_t size = fs::is_regular_file(path_) ? fs::file_size(path_) : 0;
  if (size < first || bytes_at(0, magic.size()) != magic) {
    reject(path_, "it is not a {} that ccsflow wrote", format.kind);
  }
  const auto version = number_in<std::uint32_t>(bytes_at(magic.size(), sizeof format.version));
  if (version != format.version) {
    reject(path_, "it is a {} of version {}, and this ccsflow reads version {}", format.kind,
           version, format.version);
  }
  const auto frames = number_in<std::uint64_t>(bytes_at(size - kWord, kWord));
  expect(frames > 0 && frames < (size - first) / kWord);
  const std::uint64_t table = size - kWord * (frames + 1);
  bounds_.assign(frames + 1, first);
  std::memcpy(&bounds_[1], bytes_at(table, kWord * frames).data(), kWord * frames);
  expect(std::ranges::is_sorted(bounds_) && bounds_.back() == table);
  for (const std::string& line : lines_of(frame(blocks()))) {
    boost::split(header_.emplace_back(), line, [](char c) { return c == '\t'; });
  }
}

void BlockReader::expect(bool sound) const {
  if (!sound) reject(path_, "this {} is damaged or truncated", format_.kind);
}

std::string BlockReader::bytes_at(std::uint64_t offset, std::uint64_t count) const {
  std::string bytes(count, '\0');
  std::ifstream in(path_, std::ios::binary);
  if (!in.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes))) {
    reject(path_, "it cannot be read");
  }
  return bytes;
}

std::string BlockReader::frame(std::size_t index) const {
  if (is_empty(index)) return "";
  const std::string packed = bytes_at(bounds_[index], bounds_[index + 1] - bounds_[index]);
  try {
    return decompress_frame(packed, path_);
  } catch (const Refusal&) {
    reject(path_, "this {} is damaged", format_.kind);
  }
}

std::vector<HeaderLine> BlockReader::lines(std::string_view key, std::size_t cells) const {
  std::vector<HeaderLine> found;
  for (const HeaderLine& line : header_) {
    if (line[0] != key) continue;
    expect(line.size() == cells + 1);
    found.emplace_back(line.begin() + 1, line.end());
  }
  return found;
}

std::string BlockReader::value(std::string_view key) const {
  const std::vector<HeaderLine> found = lines(key, 1);
  expect(found.size() == 1);
  return found[0][0];
}

double BlockReader::number(const std::string& cell) const {
  const double number = parse_number<double>(cell).value_or(-1);
  expect(number >= 0 && number < 1e15);
  return number;
}

}  // namespace ccsflow::cohort
