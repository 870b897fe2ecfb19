#pragma once

// What a sample's calls mean, and which of them count, depends on who made them. That is settled
// once from the header and from reads all over the file, so that every shard applies the same
// rules.

#include "lib/base/error.hpp"
#include "lib/mods/cpg_calls.hpp"
#include "lib/mods/site_options.hpp"

namespace ccsflow::bio {

struct CallRules {
  /// The user's, with the defaults for this kind of calls filled in.
  SiteOptions options;
  bool nanopore = false;
  /// 5hmC and other modifications of C compete with 5mC. They do not where 5mC is called again.
  bool three_way = true;
  BareMeaning bare = BareMeaning::kNoCall;
  /// The programs that made the calls, as far as the header tells.
  std::set<std::string> callers{};

  /// Sentences for a report's methods.
  std::string describe() const;
};

/// Refuses files whose calls cannot be placed, and a bare C+m whose meaning cannot be told.
CallRules choose_rules(const std::vector<fs::path>& bams, SiteOptions given);

}  // namespace ccsflow::bio
