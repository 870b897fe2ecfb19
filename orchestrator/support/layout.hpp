#pragma once

#include "support/files.hpp"

/// Where ccsflow's own files are. The build tree and an installation share one layout, found from
/// the running program, so either can be moved.
namespace ccsflow::layout {

fs::path prefix();
inline fs::path libraries() { return prefix() / "lib/ccsflow"; }
inline fs::path worker() { return prefix() / "libexec/ccsflow/ccsflow-worker"; }
inline fs::path bundled_tools() { return prefix() / "libexec/ccsflow"; }
inline fs::path data() { return prefix() / "share/ccsflow"; }
/// The user's folder for downloads and anything else that can be made again.
fs::path user_cache();

const char* version();

}  // namespace ccsflow::layout
