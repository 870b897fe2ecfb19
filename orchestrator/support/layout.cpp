#include "support/layout.hpp"

namespace ccsflow::layout {

fs::path prefix() {
  static const fs::path root = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  return root;
}

fs::path user_cache() {
  const std::string base = environment("XDG_CACHE_HOME");
  return fs::absolute(base.empty() ? fs::path(environment("HOME")) / ".cache" : fs::path(base)) /
         "ccsflow";
}

const char* version() { return CCSFLOW_VERSION; }

}  // namespace ccsflow::layout
