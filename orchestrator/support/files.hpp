#pragma once

#include <unistd.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "support/text.hpp"

namespace ccsflow {

namespace fs = std::filesystem;

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  /// Opens with O_CLOEXEC, or throws.
  Descriptor(const fs::path& path, int flags, mode_t mode = 0666);
  Descriptor(Descriptor&& other) noexcept : fd_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() {
    if (fd_ >= 0) ::close(fd_);
  }

  int get() const { return fd_; }
  int release() { return std::exchange(fd_, -1); }

 private:
  int fd_;
};

/// A new folder that is deleted with this object.
class TemporaryFolder {
 public:
  /// In TMPDIR, which is named if it cannot be used.
  TemporaryFolder();
  explicit TemporaryFolder(const fs::path& parent, const std::string& prefix = "ccsflow.");
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const fs::path& path() const { return path_; }
  void keep() { keep_ = true; }

 private:
  fs::path path_;
  bool keep_ = false;
};

std::string read_to_end(int fd);
std::optional<std::string> try_read_file(const fs::path& path);
/// Reads a text file that the user named, with every kind of line ending as "\n". Refuses one that
/// is unreadable or over `limit` bytes.
std::string read_user_file(const fs::path& path, std::uintmax_t limit);
Strings last_lines(const fs::path& path, std::size_t count);

/// `path` is only for the message.
void write_all(const Descriptor& file, const fs::path& path, std::string_view text);
void write_file(const fs::path& path, std::string_view text, mode_t mode = 0666);
/// Readers see the old content or the new, never a part.
void replace_file(const fs::path& path, std::string_view text);
/// Copies a file or folder, sharing blocks where the file system can.
void copy_tree(const fs::path& from, const fs::path& to);
/// Renames over whatever is at `to`, a folder included.
void move_over(const fs::path& from, const fs::path& to);
std::uintmax_t disk_usage(const fs::path& path);
/// Says so if the disk or the quota of `folder` has no room for a small file; otherwise empty.
std::string full_disk_message(const fs::path& folder);

/// An absolute path with "~/" expanded and no "." parts. Links are not followed.
fs::path absolute_from(const fs::path& base, const std::string& path);
/// True if `path` is `folder` or lies under it. Both must be in the same normal form.
bool is_within(const fs::path& path, const fs::path& folder);
/// The part of a name that tells tools its format: ".bam", ".vcf.gz".
std::string format_suffix(const fs::path& path);

}  // namespace ccsflow
