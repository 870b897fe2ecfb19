#pragma once

#include "support/files.hpp"

namespace ccsflow {

// Each returns the words to put before a program to run it in the environment, which is made in
// `cache` on first use.

Strings enter_conda(const std::string& tool, const Strings& packages, const fs::path& cache);
/// `image` is a registry's name for it, or the absolute path of a local one.
Strings enter_container(const std::string& runtime, const std::string& image,
                        const fs::path& cache);

}  // namespace ccsflow
