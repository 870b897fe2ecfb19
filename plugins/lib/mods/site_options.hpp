#pragma once

#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "ccsflow/plugin.hpp"

namespace ccsflow::bio {

/// Which calls count, and how. The names are those of `ccsmeth call_freqb`.
struct SiteOptions {
  int mapq = 1;
  double identity = 0;
  bool no_supplementary = false;
  int base_clip = 0;
  double prob_cf = 0;
  bool no_amb_cov = false;
  bool no_comb = false;
  bool refsites_only = false;
  bool refsites_all = false;
  bool no_hap = false;
  std::string hap_tag = "HP";
  std::vector<std::string> contigs{};
  double fraction = 1;
  std::uint64_t seed = 1;

  bool covers(const std::string& contig) const;
  /// Whether a read is in the subsample. With one seed, a smaller one lies within a larger.
  bool draws(std::string_view read_name) const;
};

/// Whether a call's |2p - 1| reaches `cutoff`.
inline bool is_clear(std::uint8_t likelihood, double cutoff) {
  const double p = likelihood == 0 ? 0 : likelihood / 256.0 + 1e-6;
  return std::abs(2 * p - 1) >= cutoff;
}

inline constexpr Parameter kSiteOptionsParameter =
    text("options", "", "Any of call_freq's settings, spelt as for 'ccsmeth call_freqb'");

const std::vector<Parameter>& site_parameters();

/// From `values` by parameter name, with a command line such as "--mapq 5 --no_hap" laid over them.
SiteOptions parse_site_options(std::map<std::string, std::string> values,
                               const std::string& command_line);

}  // namespace ccsflow::bio
