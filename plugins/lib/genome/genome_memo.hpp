#pragma once

#include <boost/interprocess/sync/file_lock.hpp>

#include "lib/base/error.hpp"

namespace ccsflow::bio {

/// A file that is made from a stage's "reference" and kept in its checkpoint folder. The checks of
/// a run share that folder, so the first to need the file makes it, and the others wait for it.
class GenomeMemo {
 public:
  /// Holds the lock until it is destroyed.
  GenomeMemo(const Context& context, const char* suffix);

  const fs::path& path() const { return path_; }
  bool is_made() const { return fs::exists(path_.string() + kMadeSuffix); }
  /// Says that the file is whole.
  void set_made() const;

 private:
  static constexpr const char* kMadeSuffix = ".made";

  fs::path path_;
  boost::interprocess::file_lock lock_;
};

}  // namespace ccsflow::bio
