#include "worker/stamp_book.hpp"

#include <fcntl.h>

#include <tuple>

namespace ccsflow {
namespace {

void fill_page(const Descriptor& page, const std::string& digest) {
  std::ignore = ::pwrite(page.get(), digest.data(), digest.size(), 0);
}

}  // namespace

Descriptor StampBook::open_page(const FileState& state, const std::string& digest) const {
  constexpr std::uint64_t kMinBytes = std::uint64_t{1} << 20U;
  if (folder_.empty() || digest.empty() || state.size < kMinBytes) return Descriptor();
  std::error_code unusable;
  fs::create_directory(folder_, unusable);
  Descriptor page(::open((folder_ / digest_of(state.stamp + digest)).c_str(),
                         O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  struct flock whole {};
  whole.l_type = F_WRLCK;
  ::fcntl(page.get(), F_OFD_SETLKW, &whole);
  return page;
}

std::optional<FileState> StampBook::refresh(const fs::path& path, const FileState& known) const {
  auto seen = stat_file(path);
  if (!seen) return seen;
  const Descriptor page =
      seen->stamp == known.stamp ? Descriptor() : open_page(*seen, known.digest);
  if (page.get() < 0) return ccsflow::refresh(path, known);
  seen->digest = read_to_end(page.get());
  if (seen->digest.size() == known.digest.size()) return seen;
  auto state = ccsflow::refresh(path, known);
  if (state && state->stamp == seen->stamp) fill_page(page, state->digest);
  return state;
}

FileState StampBook::vouch(const fs::path& path, const std::string& digest) const {
  FileState state = stat_file(path).value_or(FileState{});
  state.digest = digest;
  fill_page(open_page(state, digest), digest);
  return state;
}

}  // namespace ccsflow
