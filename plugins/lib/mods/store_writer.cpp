#include "lib/mods/store_writer.hpp"

namespace ccsflow::bio {

StoreWriter::StoreWriter(const fs::path& path) : out_(path) {
  write(kStoreMagic);
  write(bytes_of(kStoreVersion));
}

void StoreWriter::write(std::string_view bytes) {
  out_.write(bytes);
  offset_ += bytes.size();
}

void StoreWriter::start_contig(const std::string& name, std::int64_t length,
                               ContigTargets targets) {
  end_contig();
  targets_ = std::move(targets);
  contigs_.push_back({name, length});
}

void StoreWriter::add(const PlacedRead& read) {
  // Small enough that one locus is read in a millisecond.
  constexpr std::size_t kBlockCalls = 32'768;
  block_.push_back(read);
  block_calls_ += read.calls.size() + read.unused.size() + 1;
  if (block_calls_ >= kBlockCalls) end_block();

  const std::int64_t end = std::min<std::int64_t>(read.end, contigs_.back().length);
  for (std::int64_t from = read.start; from < end;) {
    const std::int64_t window = from / kDepthWindow;
    const std::int64_t to = std::min((window + 1) * kDepthWindow, end);
    if (window >= std::ssize(window_bases_)) {
      window_bases_.resize(static_cast<std::size_t>(window + 1));
    }
    window_bases_[static_cast<std::size_t>(window)] +=
        static_cast<std::uint64_t>(targets_.bases_in(from, to));
    from = to;
  }
}

void StoreWriter::end_block() {
  if (block_.empty()) return;
  const std::string frame = encode_block(block_);
  contigs_.back().blocks.push_back({offset_, frame.size(), block_.front().start,
                                    std::ranges::max_element(block_, {}, &PlacedRead::end)->end});
  write(frame);
  block_.clear();
  block_calls_ = 0;
}

void StoreWriter::end_contig() {
  end_block();
  for (std::int64_t start = 0; const std::uint64_t bases : window_bases_) {
    const std::int64_t length =
        targets_.bases_in(start, std::min(start + kDepthWindow, contigs_.back().length));
    if (bases > 0) {
      ++contigs_.back().depths[(static_cast<std::int64_t>(bases) + length / 2) / length];
    }
    start += kDepthWindow;
  }
  window_bases_.clear();
}

void StoreWriter::close(StoreSettings settings, ReadSummary summary) {
  end_contig();
  const std::uint64_t directory = offset_;
  write(encode_directory({std::move(settings), std::move(summary), std::move(contigs_)}));
  write(bytes_of(directory));
  out_.close();
}

}  // namespace ccsflow::bio
