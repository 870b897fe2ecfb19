#include "lib/hts/bam.hpp"

namespace ccsflow::bio {

BamWriter::BamWriter(fs::path path, Header header, Purpose purpose, int threads)
    : path_(std::move(path)),
      threads_(threads),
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
}

void BamWriter::write(const bam1_t& read) {
  check_write(sam_write1(file_.get(), header_.get(), &read) >= 0, path_);
}

void BamWriter::close() {
  check_write(hts_close(file_.release()) == 0, path_);
  if (index_path_.empty()) return;
  // An index that htslib 1.16 makes while its threads write depends on their timing.
  const int shift = index_path_.ends_with(".csi") ? kCsiShift : 0;
  check_write(
      sam_index_build3(path_.c_str(), index_path_.c_str(), shift, threads_ > 1 ? threads_ : 0) == 0,
      index_path_);
}

}  // namespace ccsflow::bio
