#pragma once

#include <map>
#include <string>
#include <vector>

#include "ccsflow/plugin.hpp"

namespace ccsflow::ccsmeth {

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
};

const std::vector<Parameter>& site_parameters();

/// From `values` by parameter name, with a command line such as "--mapq 5 --no_hap" laid over them.
SiteOptions parse_site_options(std::map<std::string, std::string> values,
                               const std::string& command_line);

}  // namespace ccsflow::ccsmeth
