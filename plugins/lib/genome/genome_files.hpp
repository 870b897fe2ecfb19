#pragma once

#include <vector>

#include "lib/base/error.hpp"

namespace ccsflow::bio {

bool is_tar_archive(const fs::path& file);

/// The FASTA files of a genome that is one file, a folder, or a tar archive, in order of name.
/// An archive is unpacked into `scratch`.
std::vector<fs::path> genome_files(const fs::path& genome, const fs::path& scratch);

}  // namespace ccsflow::bio
