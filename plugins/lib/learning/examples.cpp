#include "lib/learning/examples.hpp"

#include <algorithm>
#include <bit>
#include <boost/crc.hpp>
#include <boost/interprocess/file_mapping.hpp>

namespace ccsflow {
namespace {

constexpr std::size_t kHeaderBytes = 32;

std::string header_for(std::size_t width) {
  return fmt::format("{:<31}\n", fmt::format("ccsflow examples 1 {}", width));
}

}  // namespace

ExampleWriter::ExampleWriter(const bio::fs::path& path, std::size_t width) : out_(path) {
  out_.write(header_for(width));
}

void ExampleWriter::add(std::string_view group, float label, std::span<const float> input) {
  boost::crc_32_type hash;
  hash.process_bytes(group.data(), group.size());
  const std::array<std::uint32_t, 2> fields = {hash.checksum(),
                                               std::bit_cast<std::uint32_t>(label)};
  out_.write({reinterpret_cast<const char*>(fields.data()), sizeof fields});
  out_.write({reinterpret_cast<const char*>(input.data()), input.size_bytes()});
  ++count_;
}

std::uint64_t ExampleWriter::close() {
  out_.close();
  return count_;
}

Examples::Examples(const std::vector<bio::fs::path>& paths, std::size_t width) : width_(width) {
  namespace mapping = boost::interprocess;
  const std::size_t record_bytes = (2 + width) * sizeof(float);
  for (const bio::fs::path& path : paths) {
    const std::size_t bytes = bio::fs::file_size(path);
    if (bytes >= kHeaderBytes) {
      files_.emplace_back(mapping::file_mapping(path.c_str(), mapping::read_only),
                          mapping::read_only);
    }
    if (bytes < kHeaderBytes ||
        std::string_view(static_cast<const char*>(files_.back().get_address()), kHeaderBytes) !=
            header_for(width)) {
      bio::reject(path, "it does not hold examples for this kind of model");
    }
    if ((bytes - kHeaderBytes) % record_bytes != 0) bio::reject(path, "it is truncated");
    ends_.push_back(size() + (bytes - kHeaderBytes) / record_bytes);
  }
}

Examples::Example Examples::operator[](std::size_t index) const {
  const auto file =
      static_cast<std::size_t>(std::ranges::upper_bound(ends_, index) - ends_.begin());
  const float* record = static_cast<const float*>(files_[file].get_address()) +
                        kHeaderBytes / sizeof(float) +
                        (index - (file == 0 ? 0 : ends_[file - 1])) * (2 + width_);
  std::uint32_t group = 0;
  std::memcpy(&group, record, sizeof group);
  return {group, record[1], {record + 2, width_}};
}

}  // namespace ccsflow
