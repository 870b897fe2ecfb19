#pragma once

#include "worker/job.hpp"

namespace ccsflow {

/// What decides which later runs a published file is the business of.
struct Author {
  std::string workflow{};
  std::string source{};  ///< the workflow file in which the result is named
  StringMap dataset{};   ///< the parameters in its name that tell datasets apart, such as dsname
};

/// A file or folder that ccsflow put into a results folder.
struct Publication {
  enum class State {
    kCurrent,
    kOutdated,  ///< renamed, since it is not the latest run's result
    kEdited     ///< not the latest run's either, but left in place because somebody has changed it
  };

  std::string result{};  ///< the name under `publish`, which an index shares with its file
  FileState content{};
  State state = State::kCurrent;
  std::int64_t run = 0;
  std::string work{};  ///< the work folder, which counts the runs and may hold the result `key`
  std::string task{};
  std::string key{};
  Author author{};
};

/// The list of what was published in a results folder, and the lock on that folder.
///
/// The file has a JSON object on each line, and the last line about a name counts. A line is added
/// before its file gets that name, so after a kill no file of ours is unlisted. Lines about files
/// that do not exist mean nothing.
class Manifest {
 public:
  /// By path within the results folder.
  using Entries = std::map<std::string, Publication>;

  /// Locks the top-level folder `part`, or everything if that is empty, and reads the entries under
  /// it. Refuses if another run has the lock. Runs with different parts can share the manifest.
  Manifest(fs::path outdir, std::string part);

  /// False where the file system has no locks.
  bool locked() const { return locked_; }
  bool includes(const std::string& name) const {
    return part_.empty() || name.starts_with(part_ + "/");
  }
  /// Changes made here reach the disk with save().
  Entries& entries() { return entries_; }
  /// Adds entries, on disk too.
  void add(const Entries& added);
  void save();

  /// Where a file is written before it takes its name. `kind` keeps two writers apart.
  static fs::path draft_of(const fs::path& target, const char* kind = "part") {
    return target.parent_path() / ("." + target.filename().string() + "." + kind);
  }

 private:
  Entries read() const;

  fs::path outdir_;
  std::string part_;
  fs::path file_;
  Descriptor lock_;
  bool locked_ = true;
  Entries entries_;
};

}  // namespace ccsflow
