#include "lib/hts/spot_checks.hpp"

#include <htslib/bgzf.h>

#include <algorithm>
#include <array>
#include <fstream>

namespace ccsflow::bio {
namespace {

/// htslib starts a new block for a record that does not fit the present one, so long reads mostly
/// begin with a block.
bool starts_with_record(BGZF* file, std::int64_t offset, int contigs) {
  constexpr std::size_t kFixed = 36;
  std::array<std::uint8_t, kFixed + 256> bytes{};
  if (bgzf_seek(file, offset, SEEK_SET) != 0 ||
      bgzf_read(file, bytes.data(), bytes.size()) != std::ssize(bytes)) {
    return false;
  }
  const auto field = [&](std::size_t at) -> std::int64_t { return le_to_i32(&bytes.at(at)); };
  const std::size_t name = bytes[12];
  const std::int64_t bases = field(20);
  const std::int64_t least = 32 + bytes[12] + 4 * le_to_u16(&bytes[16]) + bases + (bases + 1) / 2;
  const auto is_contig = [&](std::int64_t id) { return id >= -1 && id < contigs; };
  return name > 1 && bases > 0 && field(0) >= least && field(0) < 1 << 28 && is_contig(field(4)) &&
         is_contig(field(24)) && field(8) >= -1 && bytes.at(kFixed + name - 1) == 0 &&
         std::all_of(&bytes[kFixed], &bytes.at(kFixed + name - 1),
                     [](std::uint8_t c) { return c > ' ' && c <= '~'; });
}

/// The virtual offset of a record soon after the byte `from`, or 0.
std::int64_t record_after(const fs::path& path, std::int64_t from, int contigs) {
  constexpr std::string_view kBlockStart("\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0", 16);
  std::string bytes(std::size_t{1} << 19U, '\0');
  std::ifstream(path, std::ios::binary).seekg(from).read(bytes.data(), std::ssize(bytes));
  const std::unique_ptr<BGZF, decltype(&bgzf_close)> file(bgzf_open(path.c_str(), "r"),
                                                          &bgzf_close);
  for (std::size_t at = bytes.find(kBlockStart); file && at != bytes.npos;
       at = bytes.find(kBlockStart, at + 1)) {
    const std::int64_t offset = (from + static_cast<std::int64_t>(at)) << kBlockShift;
    if (starts_with_record(file.get(), offset, contigs)) return offset;
  }
  return 0;
}

}  // namespace

double spot_check(const fs::path& path, int places,
                  const std::function<bool(const bam1_t&, int)>& visit) {
  BamReader reader(path);
  const auto size = static_cast<std::int64_t>(fs::file_size(path));
  const Record read = new_record();
  double share = 0;
  for (int place = 0; place < places; ++place) {
    const std::int64_t from = size * place / places;
    if (reader.has_offsets() && reader.offset() >> kBlockShift < from) {
      if (const std::int64_t offset =
              record_after(path, from, sam_hdr_nref(reader.header().get()))) {
        reader.seek(offset);
      }
    }
    const double before = reader.fraction_read();
    const double next_place = place + 1 < places ? (place + 1.0) / places : 2;
    bool more = true;
    while (reader.fraction_read() < next_place) {
      more = reader.next(*read);
      if (!more || !visit(*read, place)) break;
    }
    share += (more ? reader.fraction_read() : 1) - before;
    if (!more) break;
  }
  return share;
}

}  // namespace ccsflow::bio
