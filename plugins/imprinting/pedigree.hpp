#pragma once

#include <array>
#include <map>
#include <string>

#include "lib/base/error.hpp"

namespace ccsflow::imprinting {

/// The father's and the mother's names; empty for one who is not known.
using Parents = std::array<std::string, 2>;
inline constexpr std::array kRoles = {"father", "mother"};

struct Pedigree {
  std::map<std::string, Parents> children;   ///< the individuals who have a parent
  std::map<std::string, std::string> sexes;  ///< "female" or "male", where it is given
};

Pedigree read_pedigree(const bio::fs::path& file);

}  // namespace ccsflow::imprinting
