#pragma once

#include <cmath>
#include <set>
#include <string>
#include <vector>

#include "ccsflow/plugin.hpp"

namespace ccsflow::bio {

/// Which calls count, and how. The names are those of `ccsmeth call_freqb` and of modkit, and the
/// meanings and defaults are in site_parameters().
struct SiteOptions {
  std::string rules;
  std::string platform;
  std::string bare_mm;
  std::int64_t mapq = 0;
  double identity = 0;
  bool no_supplementary = false;
  std::int64_t base_clip = 0;
  double prob_cf = 0;
  bool no_amb_cov = false;
  double filter_threshold = 0;
  bool no_filtering = false;
  bool no_comb = false;
  bool refsites_only = false;
  bool refsites_all = false;
  bool no_hap = false;
  std::string hap_tag;
  std::string contigs;
  double fraction = 0;
  std::int64_t seed = 0;

  /// The options that the user set, which no default for a kind of reads may change.
  std::set<std::string> named;

  bool as_ccsmeth() const { return rules == "ccsmeth"; }
  /// Empty for all of them.
  std::set<std::string> chosen_contigs() const;
};

/// Whether a molecule is in a random subsample. With one seed, a smaller one lies within a larger.
bool in_subsample(std::uint64_t molecule, double fraction, std::int64_t seed);

/// Whether a call's |2p - 1| reaches `cutoff`, with p as ccsmeth reads it.
inline bool is_clear(std::uint8_t likelihood, double cutoff) {
  const double p = likelihood == 0 ? 0 : likelihood / 256.0 + 1e-6;
  return std::abs(2 * p - 1) >= cutoff;
}

inline constexpr Parameter kSiteOptionsParameter =
    text("options", "", "Any of pileup.store's settings, spelt as on a command line");

/// The options as a stage's parameters, with kSiteOptionsParameter last.
std::vector<Parameter> site_parameters(const char* rules = "ccsflow");

/// The defaults, with a command line such as "--mapq 5 --no_hap" laid over them.
SiteOptions parse_site_options(const std::string& command_line);
/// For a stage that declares site_parameters().
SiteOptions site_options_of(const Context& context);

}  // namespace ccsflow::bio
