#pragma once

#include "catalog/catalog.hpp"
#include "execute/observer.hpp"
#include "graph/expander.hpp"

namespace ccsflow {

/// A workflow's checks. They read headers and samples, so they run before any input is hashed.
class Checks {
 public:
  Checks(Catalog& catalog, Observer& observer) : catalog_(catalog), observer_(observer) {}

  /// Expands the checks and gives the expander their findings. Adds all that they object to.
  /// Equal checks run only once, however many expanders are answered.
  void answer(Expander& expander, Problems& problems);

 private:
  /// The record of each job, from an earlier answer or from running it.
  std::vector<Record> ask(const std::vector<Job>& jobs);

  Catalog& catalog_;
  Observer& observer_;
  std::map<std::string, Record> answers_;
  std::set<std::string> said_;
};

}  // namespace ccsflow
