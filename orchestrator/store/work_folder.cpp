#include "store/work_folder.hpp"

#include <fcntl.h>

#include "ccsflow/table.hpp"
#include "support/error.hpp"
#include "support/messages.hpp"

namespace ccsflow {
namespace {

constexpr const char* kDatabase = "ccsflow.db";
constexpr const char* kLock = "ccsflow.lock";

struct flock whole_file() {
  struct flock range {};
  range.l_type = F_WRLCK;
  return range;
}

Descriptor take_lock(const fs::path& root) {
  try {
    fs::create_directories(root / WorkFolder::kAttempts);
    Descriptor file(root / kLock, O_RDWR | O_CREAT);
    struct flock range = whole_file();
    if (::fcntl(file.get(), F_OFD_SETLK, &range) != 0) {
      if (errno != EAGAIN && errno != EACCES) throw_errno("its file system has no locks");
      refuse("the work folder {} is in use by {}. Wait for it, or choose another with -w",
             root.string(), trim(read_to_end(file.get())));
    }
    // Only a courtesy to whoever is refused, so that 'clean' can take the lock on a full disk.
    const std::string holder =
        fmt::format("process {} on {}, started {} in {}\n", ::getpid(), host_name(),
                    format_time(now()), fs::current_path().string());
    std::ignore = ::ftruncate(
        file.get(), std::max<ssize_t>(0, ::write(file.get(), holder.data(), holder.size())));
    return file;
  } catch (const std::system_error& error) {
    refuse("cannot use {} as the work folder: {}", root.string(), explain(error));
  }
}

}  // namespace

WorkFolder::WorkFolder(const fs::path& root, Database::Access access)
    : root_(fs::weakly_canonical(fs::absolute(root))),
      lock_(access == Database::Access::kWriter ? take_lock(root_) : Descriptor()),
      database_(root_ / kDatabase, access) {}

bool WorkFolder::exists(const fs::path& root) { return fs::exists(root / kDatabase); }

bool WorkFolder::in_use() const {
  const Descriptor file(::open((root_ / kLock).c_str(), O_RDONLY | O_CLOEXEC));
  struct flock range = whole_file();
  return lock_.get() < 0 && ::fcntl(file.get(), F_OFD_GETLK, &range) == 0 &&
         range.l_type != F_UNLCK;
}

}  // namespace ccsflow
