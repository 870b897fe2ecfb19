#pragma once

#include <map>
#include <vector>

#include "lib/hts/bam.hpp"

namespace ccsflow::test {

std::vector<bio::Record> read_all(const std::filesystem::path& bam);

/// ML by read name and position in the original read, as htslib itself decodes MM.
using Calls = std::map<std::pair<std::string, int>, int>;
Calls calls_by_htslib(const bam1_t& read, int code = 'm');
Calls calls_by_htslib(const std::filesystem::path& bam, int code = 'm');

}  // namespace ccsflow::test
