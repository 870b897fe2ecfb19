#pragma once

#include <boost/uuid/detail/sha1.hpp>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <sstream>
#include <vector>

namespace ccsflow {

/// The checksum by which assets are pinned: what `git hash-object` prints. Needs Boost's headers.
inline std::string git_blob_id(const std::filesystem::path& path) {
  boost::uuids::detail::sha1 hash;
  const std::string header = "blob " + std::to_string(std::filesystem::file_size(path));
  hash.process_bytes(header.c_str(), header.size() + 1);
  std::ifstream file(path, std::ios::binary);
  std::vector<char> buffer(1U << 16U);
  while (file.read(buffer.data(), std::ssize(buffer)).gcount() > 0) {
    hash.process_bytes(buffer.data(), static_cast<std::size_t>(file.gcount()));
  }
  boost::uuids::detail::sha1::digest_type parts;
  hash.get_digest(parts);
  std::ostringstream text;
  for (const auto part : parts) {
    text << std::hex << std::setfill('0') << std::setw(2 * sizeof part) << +part;
  }
  return text.str();
}

}  // namespace ccsflow
