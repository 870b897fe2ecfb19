#include "common/bam.hpp"

#include <htslib/bgzf.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <cinttypes>

namespace ccsflow::bio {

std::vector<std::string> header_lines(const Header& header, std::string_view type) {
  const char* text = sam_hdr_str(header.get());
  std::vector<std::string> lines;
  boost::split(lines, std::string_view(text ? text : ""), [](char c) { return c == '\n'; });
  std::erase_if(
      lines, [type](const std::string& line) { return line.empty() || !line.starts_with(type); });
  return lines;
}

std::string header_field(std::string_view line, std::string_view key) {
  const std::size_t start = line.find(fmt::format("\t{}:", key));
  if (start == line.npos) return "";
  line.remove_prefix(start + key.size() + 2);
  return std::string(line.substr(0, line.find('\t')));
}

std::string with_header_field(const std::string& line, std::string_view key,
                              const std::string& value) {
  const std::string label = fmt::format("\t{}:", key);
  const std::size_t start = std::min(line.find(label), line.size());
  return line.substr(0, start) + label + value +
         line.substr(std::min(line.find('\t', start + 1), line.size()));
}

bool holds_subreads(const Header& header) {
  return std::ranges::any_of(header_lines(header, "@RG"), [](const std::string& group) {
    return header_field(group, "DS").find("READTYPE=SUBREAD") != std::string::npos;
  });
}

Header parse_header(const std::string& text) {
  Header header(sam_hdr_parse(text.size(), text.c_str()));
  if (!header) throw Refusal("a BAM header is malformed");
  return header;
}

void add_program(const Header& header, const char* stage, const std::string& description) {
  const std::string name = std::string("ccsflow.") + stage;
  const std::string id = sam_hdr_pg_id(header.get(), name.c_str());
  if (sam_hdr_add_line(header.get(), "PG", "ID", id.c_str(), "PN", "ccsflow", "DS",
                       description.c_str(), nullptr) != 0) {
    throw Refusal("a BAM header is malformed");
  }
}

BamReader::BamReader(fs::path path, int threads, const std::string& batch)
    : path_(std::move(path)), file_(hts_open(path_.c_str(), "r")) {
  if (!file_) reject(path_, "it cannot be read as BAM ({})", std::strerror(errno));
  const htsExactFormat format = hts_get_format(file_.get())->format;
  if (format == cram) reject(path_, "it is CRAM; convert it with 'samtools view -b'");
  if (format != bam && format != sam) reject(path_, "it is not a BAM file");
  if (hts_check_EOF(file_.get()) == 0)
    reject(path_, "it is truncated: its end-of-file marker is missing");
  header_.reset(sam_hdr_read(file_.get()));
  if (!header_ || sam_hdr_count_lines(header_.get(), "SQ") < 0)
    reject(path_, "its header is corrupt");
  end_ = static_cast<std::int64_t>(fs::file_size(path_) << kBlockShift);
  if (batch != kWholeFile) {
    if (std::sscanf(batch.c_str(), "%" SCNd64 "-%" SCNd64, &first_, &end_) != 2 || !has_offsets()) {
      reject(path_, "it has no batch '{}'", batch);
    }
    seek(first_);
  }
  if (threads > 1 && has_offsets()) hts_set_threads(file_.get(), threads);
}

bool BamReader::has_offsets() const {
  return file_->format.format == bam && file_->format.compression == bgzf;
}

std::int64_t BamReader::offset() const { return bgzf_tell(file_->fp.bgzf); }

void BamReader::seek(std::int64_t offset) {
  if (bgzf_seek(file_->fp.bgzf, offset, SEEK_SET) != 0)
    reject(path_, "it is corrupt near byte {}", offset >> kBlockShift);
}

double BamReader::fraction_read() const {
  return has_offsets() ? static_cast<double>(offset() - first_) / static_cast<double>(end_ - first_)
                       : 0;
}

bool BamReader::next(bam1_t& read) {
  if (has_offsets() && offset() >= end_) return false;
  const int status = sam_read1(file_.get(), header_.get(), &read);
  if (status < -1 || (has_offsets() && file_->fp.bgzf->errcode != 0 && status < 0)) {
    reject(path_, "it is corrupt or truncated after {} records", count_);
  }
  ++count_;
  return status >= 0;
}

Record BamReader::next() {
  Record read = new_record();
  return next(*read) ? std::move(read) : nullptr;
}

BamWriter::BamWriter(fs::path path, Header header, Purpose purpose, int threads)
    : path_(std::move(path)),
      header_(std::move(header)),
      file_(hts_open(path_.c_str(), purpose == Purpose::kResult ? "wb4" : "wb1")) {
  check_write(file_ != nullptr, path_);
  if (threads > 1) hts_set_threads(file_.get(), threads);
  check_write(sam_hdr_write(file_.get(), header_.get()) == 0, path_);
  if (purpose == Purpose::kIntermediate) return;
  bool huge = false;
  for (int contig = 0; contig < sam_hdr_nref(header_.get()); ++contig) {
    huge = huge || sam_hdr_tid2len(header_.get(), contig) >= kLongestClassicIndex;
  }
  index_path_ = path_.string() + (huge ? ".csi" : ".bai");
  check_write(
      sam_idx_init(file_.get(), header_.get(), huge ? kCsiShift : 0, index_path_.c_str()) == 0,
      index_path_);
}

void BamWriter::write(const bam1_t& read) {
  check_write(sam_write1(file_.get(), header_.get(), &read) >= 0, path_);
}

void BamWriter::close() {
  if (!index_path_.empty()) check_write(sam_idx_save(file_.get()) == 0, index_path_);
  check_write(hts_close(file_.release()) == 0, path_);
  // Tools distrust an index that is older than its BAM.
  if (!index_path_.empty()) fs::last_write_time(index_path_, fs::last_write_time(path_));
}

}  // namespace ccsflow::bio
