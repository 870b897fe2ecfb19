#include "lib/hts/bam_sorter.hpp"

#include <algorithm>

#include "lib/hts/sorted_reads.hpp"

namespace ccsflow::bio {

void BamSorter::add(Record read) {
  held_bytes_ += sizeof(bam1_t) + read->m_data;
  held_.push_back(std::move(read));
  if (held_bytes_ > memory_) {
    write_held(runs_.emplace_back(scratch_ / fmt::format("run{}.bam", runs_.size())));
  }
}

void BamSorter::write_held(const fs::path& path, BamWriter::Purpose purpose) {
  std::ranges::stable_sort(held_,
                           [](const Record& a, const Record& b) { return precedes(*a, *b); });
  BamWriter out(path, Header(sam_hdr_dup(header_.get())), purpose, threads_);
  for (const Record& read : held_) out.write(*read);
  out.close();
  held_.clear();
  held_bytes_ = 0;
}

void BamSorter::finish(const fs::path& path) {
  if (runs_.empty()) return write_held(path, BamWriter::Purpose::kIndexed);
  write_held(runs_.emplace_back(scratch_ / "last.bam"));
  SortedReads merged(runs_, 1);
  BamWriter out(path, Header(sam_hdr_dup(header_.get())), BamWriter::Purpose::kIndexed, threads_);
  while (const Record read = merged.next()) out.write(*read);
  out.close();
}

}  // namespace ccsflow::bio
