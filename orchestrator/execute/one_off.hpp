#pragma once

#include "catalog/catalog.hpp"
#include "execute/observer.hpp"
#include "graph/expander.hpp"

namespace ccsflow {

/// Runs jobs on this machine, outside any cache, each in the folder `parent`/INDEX.
std::vector<Record> run_jobs(const std::vector<Job>& jobs, const fs::path& parent,
                             Observer& observer);

/// A workflow's checks. They read headers and samples, so they run before any input is hashed.
class Checks {
 public:
  Checks(Catalog& catalog, Observer& observer) : catalog_(catalog), observer_(observer) {}

  /// Expands the checks and gives the expander their facts. Adds all that they object to.
  /// Equal checks run only once, however many expanders are answered.
  void answer(Expander& expander, Problems& problems);

 private:
  Catalog& catalog_;
  Observer& observer_;
  std::map<std::string, Record> answers_;
};

}  // namespace ccsflow
