#pragma once

#include <set>

#include "lib/base/error.hpp"

namespace ccsflow::bio {

inline constexpr const char* kSequel = "Sequel";
inline constexpr const char* kSequel2 = "Sequel II";

/// The PacBio instruments that a BAM's reads come from; empty if it does not tell.
std::set<std::string> instruments_of(const fs::path& bam);

}  // namespace ccsflow::bio
