#include "shards/tracks.hpp"

#include <bigWig.h>

#include <array>

#include "lib/base/bgzf_writer.hpp"
#include "lib/base/text_file.hpp"

namespace ccsflow::shards {
namespace {

using namespace bio;

class BigWigWriter {
 public:
  BigWigWriter(fs::path path, const Reference& reference)
      : path_(std::move(path)), file_(bwOpen(path_.c_str(), nullptr, "w"), &bwClose) {
    constexpr int kZoomLevels = 8;
    std::vector<const char*> names;
    std::vector<std::uint32_t> lengths;
    for (int contig = 0; contig < reference.contig_count(); ++contig) {
      names.push_back(reference.contig_name(contig));
      lengths.push_back(static_cast<std::uint32_t>(reference.contig_length(names.back())));
    }
    check_write(file_ && bwCreateHdr(file_.get(), kZoomLevels) == 0, path_);
    file_->cl = bwCreateChromList(names.data(), lengths.data(), std::ssize(names));
    check_write(file_->cl && bwWriteHdr(file_.get()) == 0, path_);
  }

  void add(std::string_view contig, std::uint32_t position, float value) {
    const bool same = contig == contig_;
    if (!same) contig_ = contig;
    check_write(
        (same ? bwAppendIntervalSpans(file_.get(), &position, &value, 1)
              : bwAddIntervalSpans(file_.get(), contig_.c_str(), &position, 1, &value, 1)) == 0,
        path_);
  }

  void close() {
    // The library sizes its finest zoom level from the entries' width, and builds every level in
    // memory. Single bases would make that level as large as the data.
    constexpr std::uint64_t kNominalWidth = 25;
    file_->writeBuffer->runningWidthSum = kNominalWidth * file_->writeBuffer->nEntries;
    file_.reset();
    // Closing reports no errors, but a whole file ends with its signature.
    std::uint32_t signature = 0;
    std::ifstream(path_, std::ios::binary)
        .seekg(-4, std::ios::end)
        .read(reinterpret_cast<char*>(&signature), sizeof signature);
    check_write(signature == BIGWIG_MAGIC, path_);
  }

 private:
  fs::path path_;
  std::unique_ptr<bigWigFile_t, decltype(&bwClose)> file_;
  std::string contig_;
};

}  // namespace

void write_tracks(const std::vector<fs::path>& parts, const Reference& reference,
                  const fs::path& bed, const fs::path& bigwig) {
  const std::string packed_path = bed.string() + ".gz";
  TextWriter plain(bed);
  BgzfWriter packed(packed_path);
  BigWigWriter signal(bigwig, reference);
  std::int64_t last_end = 0;
  std::string row;
  std::array<std::string_view, 11> fields;
  for (const fs::path& part : parts) {
    for (LineReader lines(part); const auto line = lines.next();) {
      split_fields(*line, fields);
      const auto position = parse_number<std::uint32_t>(fields[1]);
      const auto percent = parse_number<float>(fields[10]);
      if (!position || !percent) lines.reject_line("this is not bedMethyl");
      signal.add(fields[0], *position, *percent);
      last_end = std::max<std::int64_t>(last_end, *position + 1);
      plain.write(row.assign(*line).append(1, '\n'));
      packed.write(row);
    }
  }
  plain.close();
  signal.close();
  packed.close();
  index_bed(packed_path, last_end);
}

}  // namespace ccsflow::shards
