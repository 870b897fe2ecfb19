#include "lib/base/bgzf_writer.hpp"

#include <htslib/tbx.h>

#include <fstream>

namespace ccsflow::bio {

BgzfWriter::BgzfWriter(fs::path path)
    : path_(std::move(path)), file_(bgzf_open(path_.c_str(), "w1"), &bgzf_close) {
  check_write(file_ != nullptr, path_);
}

void BgzfWriter::write(std::string_view text) {
  check_write(bgzf_write(file_.get(), text.data(), text.size()) >= 0, path_);
}

void BgzfWriter::end_block() { check_write(bgzf_flush(file_.get()) == 0, path_); }

void BgzfWriter::close() { check_write(bgzf_close(file_.release()) == 0, path_); }

void join_bgzf(const std::vector<fs::path>& parts, const fs::path& joined) {
  // Each part ends with an empty block, at which some readers would stop.
  constexpr std::uintmax_t kEndMarkerBytes = 28;
  std::ofstream(joined, std::ios::binary).close();
  for (const fs::path& part : parts) {
    if (&part != &parts.front()) fs::resize_file(joined, fs::file_size(joined) - kEndMarkerBytes);
    if (fs::file_size(part) < kEndMarkerBytes) reject(part, "it is not bgzipped");
    const std::uintmax_t expected = fs::file_size(joined) + fs::file_size(part);
    std::ofstream out(joined, std::ios::binary | std::ios::app);
    out << std::ifstream(part, std::ios::binary).rdbuf();
    out.close();
    check_write(out.good() && fs::file_size(joined) == expected, joined);
  }
}

void index_bed(const fs::path& bed, std::int64_t longest) {
  constexpr std::int64_t kLongestTbi = std::int64_t{1} << 29U;
  constexpr int kCsiBinShift = 14;
  check_write(
      tbx_index_build(bed.c_str(), longest >= kLongestTbi ? kCsiBinShift : 0, &tbx_conf_bed) == 0,
      bed);
}

}  // namespace ccsflow::bio
