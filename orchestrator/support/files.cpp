#include "support/files.hpp"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>

#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cstdio>
#include <cstring>

#include "ccsflow/table.hpp"
#include "support/error.hpp"
#include "support/units.hpp"

namespace ccsflow {

Descriptor::Descriptor(const fs::path& path, int flags, mode_t mode)
    : fd_(::open(path.c_str(), flags | O_CLOEXEC, mode)) {
  if (fd_ < 0) throw_errno("cannot open " + path.string());
}

TemporaryFolder::TemporaryFolder() {
  const std::string chosen = environment("TMPDIR");
  const fs::path parent = chosen.empty() ? "/tmp" : chosen;
  std::string pattern = fs::absolute(parent / "ccsflow.XXXXXX");
  if (!::mkdtemp(pattern.data())) {
    refuse("cannot keep temporary files in {}: {}. Set TMPDIR to a folder that you can write in",
           parent.string(), std::strerror(errno));
  }
  path_ = pattern;
}

TemporaryFolder::TemporaryFolder(const fs::path& parent, const std::string& prefix) {
  std::string pattern = fs::absolute(parent / (prefix + "XXXXXX"));
  if (!::mkdtemp(pattern.data())) throw_errno("cannot make a folder in " + parent.string());
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  if (!keep_) fs::remove_all(path_, ignored);
}

std::string read_to_end(int fd) {
  std::string text;
  std::array<char, 16384> buffer;
  while (const ssize_t count = ::read(fd, buffer.data(), buffer.size())) {
    if (count < 0 && errno != EINTR) throw_errno("read failed");
    if (count > 0) text.append(buffer.data(), static_cast<std::size_t>(count));
  }
  return text;
}

std::optional<std::string> try_read_file(const fs::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.get() < 0) return std::nullopt;
  try {
    return read_to_end(file.get());
  } catch (const std::system_error&) {
    return std::nullopt;
  }
}

std::string read_user_file(const fs::path& path, std::uintmax_t limit) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) refuse("cannot read {}: {}", path.string(), error.message());
  if (size > limit) refuse("{} is over the limit of {}", path.string(), format_bytes(limit));
  auto text = try_read_file(path);
  if (!text) refuse("cannot read {}: {}", path.string(), std::strerror(errno));
  expect_text(*text, path);
  boost::replace_all(*text, "\r\n", "\n");
  std::ranges::replace(*text, '\r', '\n');
  return std::move(*text);
}

Strings last_lines(const fs::path& path, std::size_t count) {
  constexpr off_t kTail = 8192;
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.get() < 0) return {};
  ::lseek(file.get(), -kTail, SEEK_END);  // fails on a short file, which is then read whole
  Strings lines = split(read_to_end(file.get()), '\n');
  if (lines.size() > count) lines.erase(lines.begin(), lines.end() - static_cast<long>(count));
  return lines;
}

void write_all(const Descriptor& file, const fs::path& path, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = ::write(file.get(), text.data(), text.size());
    if (count < 0) throw_errno("cannot write " + path.string());
    text.remove_prefix(static_cast<std::size_t>(count));
  }
}

void write_file(const fs::path& path, std::string_view text, mode_t mode) {
  Descriptor file(path, O_WRONLY | O_CREAT | O_TRUNC, mode);
  write_all(file, path, text);
  if (::close(file.release()) != 0) throw_errno("cannot write " + path.string());
}

void replace_file(const fs::path& path, std::string_view text) {
  const fs::path draft =
      path.parent_path() / fmt::format(".{}.{}.part", path.filename().string(), ::getpid());
  try {
    write_file(draft, text);
    fs::rename(draft, path);
  } catch (...) {
    ::unlink(draft.c_str());
    throw;
  }
}

void copy_tree(const fs::path& from, const fs::path& to) {
  if (fs::is_directory(from)) {
    fs::create_directory(to);
    for (const auto& entry : fs::directory_iterator(from)) {
      copy_tree(entry.path(), to / entry.path().filename());
    }
    return;
  }
  const Descriptor source(from, O_RDONLY);
  Descriptor target(to, O_WRONLY | O_CREAT | O_TRUNC,
                    static_cast<mode_t>(fs::status(from).permissions()));
  if (::ioctl(target.get(), FICLONE, source.get()) == 0) return;
  // Not fs::copy_file, which calls a full disk an input/output error.
  constexpr std::uintmax_t kMaxBlock = 1U << 20U;
  std::vector<char> block(std::min(kMaxBlock, fs::file_size(from) + 1));
  while (const ssize_t count = ::read(source.get(), block.data(), block.size())) {
    if (count < 0) throw_errno("cannot read " + from.string());
    write_all(target, to, {block.data(), static_cast<std::size_t>(count)});
  }
  if (::close(target.release()) != 0) throw_errno("cannot write " + to.string());
}

void move_over(const fs::path& from, const fs::path& to) {
  if (::rename(from.c_str(), to.c_str()) == 0) return;
  if (!fs::exists(to) || !fs::exists(from)) throw_errno("cannot make " + to.string());
  if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_EXCHANGE) == 0) {
    fs::remove_all(from);
    return;
  }
  // Network file systems cannot exchange.
  const fs::path old = from.string() + ".old";
  fs::rename(to, old);
  fs::rename(from, to);
  std::error_code still_open;
  fs::remove_all(old, still_open);
}

std::uintmax_t disk_usage(const fs::path& path) {
  const fs::file_status status = fs::symlink_status(path);
  if (fs::is_regular_file(status)) return fs::file_size(path);
  std::uintmax_t total = 0;
  if (fs::is_directory(status)) {
    for (const auto& entry : fs::directory_iterator(path)) total += disk_usage(entry.path());
  }
  return total;
}

std::string full_disk_message(const fs::path& folder) {
  // Only a write tells: free space says nothing of quotas or inodes.
  constexpr std::size_t kProbeBytes = std::size_t{256} * 1024;
  const fs::path probe = folder / fmt::format(".probe.{}", ::getpid());
  int error = 0;
  try {
    write_file(probe, std::string(kProbeBytes, 'x'));
  } catch (const std::system_error& failure) {
    error = failure.code().value();
  }
  ::unlink(probe.c_str());
  if (error != ENOSPC && error != EDQUOT) return "";
  return fmt::format("the disk that holds {} is full{}", folder.string(),
                     error == EDQUOT ? ", as far as your quota goes" : "");
}

fs::path absolute_from(const fs::path& base, const std::string& path) {
  const fs::path whole =
      path.starts_with("~/") ? fs::path(environment("HOME") + path.substr(1)) : base / path;
  fs::path result;
  for (const fs::path& part : whole) {
    // "link/.." is the parent of the link's target, so only a real folder cancels.
    if (part == ".." && !fs::is_symlink(result) && result.filename() != "..") {
      result = result.parent_path();
    } else if (part != "." && !part.empty()) {
      result /= part;
    }
  }
  return result;
}

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first ==
         folder.end();
}

std::string format_suffix(const fs::path& path) {
  static const Strings compressed = {".gz", ".bgz", ".bz2", ".xz", ".zst"};
  std::string suffix = path.extension();
  if (contains(compressed, suffix)) suffix = path.stem().extension().string() + suffix;
  return is_plain_word(suffix) ? suffix : "";
}

}  // namespace ccsflow
