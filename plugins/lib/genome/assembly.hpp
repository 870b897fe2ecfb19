#pragma once

#include "lib/genome/genome_scan.hpp"
#include "lib/genome/reference.hpp"

namespace ccsflow::bio {

inline constexpr const char* kGrch38 = "GRCh38";
inline constexpr const char* kChm13 = "T2T-CHM13v2";

/// Which of those a stage's "reference" is, by the length of chromosome 1; empty for any other.
inline std::string assembly_of(const Context& context) {
  std::string assembly;
  scan_genome(context, [&](const std::string& name, std::int64_t length) {
    if (without_chr(name) != "1") return true;
    assembly = length == 248'956'422 ? kGrch38 : length == 248'387'328 ? kChm13 : "";
    return false;
  });
  return assembly;
}

}  // namespace ccsflow::bio
