#pragma once

#include "ccsflow/context.hpp"
#include "ccsmeth/calling/student.hpp"

namespace ccsflow::ccsmeth {

struct CallingPath {
  std::string name;
  std::string agreement;  ///< with exact, as measured on these reads; empty for exact itself
  std::shared_ptr<const Scorer> scorer;
  std::size_t chunk_bases;  ///< how much to give a thread at a time
};

/// The path that call_mods was asked for, or the fastest that passes its check and repays it.
/// The choice rests on the whole file, so every batch of it makes the same one.
CallingPath choose_path(const Context& context, const Model& model);

double estimate_cpgs(const std::filesystem::path& bam);

}  // namespace ccsflow::ccsmeth
