#pragma once

// What the wrappers share: files in the form that outside tools want, and checks on what comes
// back. These tools can exit with 0 after failing, so nothing that they write is taken on trust.

#include "lib/genome/aligned_sample.hpp"
#include "lib/hts/vcf.hpp"

namespace ccsflow::bio {

/// The stage's reference as "genome.fa" in its scratch folder, plain and indexed.
fs::path staged_reference(const Context& context, const Reference& reference);

/// Counts by which a tool's output is matched to its input.
struct Census {
  std::uint64_t primary = 0;
  std::uint64_t with_calls = 0;

  void add(const bam1_t& read);
  /// Throws if `tool` lost or gained reads, or their MM and ML tags.
  void expect_same(const Census& before, const char* tool) const;
};

/// Opens what a tool wrote. A missing or damaged file is the tool's failure, not the user's.
template <typename Action>
auto from_tool(const char* tool, const fs::path& file, const Action& action) {
  try {
    if (!fs::exists(file)) reject(file, "it is missing");
    return action();
  } catch (const Refusal& refusal) {
    throw std::runtime_error(
        fmt::format("{} failed, although it exited with 0: {}", tool, refusal.what()));
  }
}

/// A copy of a VCF header without the lines that hold a command, a path or a date.
VcfHeader repeatable_header(const bcf_hdr_t* header);

}  // namespace ccsflow::bio
