#pragma once

#include "cli/request.hpp"
#include "execute/checks.hpp"
#include "execute/result_scope.hpp"
#include "report/crate.hpp"
#include "report/display.hpp"
#include "store/cache.hpp"

namespace ccsflow {

/// A request that has passed everything that can be checked before a task starts: the workflow, its
/// tables and checks, and the tools and assets that its tasks will need.
class Launchpad {
 public:
  explicit Launchpad(const Request& request);

  /// An expander whose checks are answered.
  std::unique_ptr<Expander> new_expander();
  /// Hashes the inputs that are new or changed, and adds them to `contents`.
  void hash_inputs(Cache& cache);
  ResultScope result_scope(const fs::path& outdir) const {
    return {workflow, outdir, results_, inputs_};
  }

  Catalog catalog;
  Display display;
  Workflow workflow;
  std::set<std::string> forced_steps;
  RunContents contents;

 private:
  void rehearse(const Request& request);

  Checks checks_{catalog, display};
  Strings inputs_;
  std::set<std::string> results_;  ///< those whose names are known before the run
};

int plan(Request request);

}  // namespace ccsflow
