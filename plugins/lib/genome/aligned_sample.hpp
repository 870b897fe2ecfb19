#pragma once

#include "lib/genome/reference.hpp"

namespace ccsflow::bio {

/// A stage's inputs "reads" and "reference", checked against each other.
struct AlignedSample {
  explicit AlignedSample(const Context& context, const std::string& shard = Shard::kAll)
      : reference(context.input("reference"), context.scratch()),
        reads(context.inputs("reads"), context.threads(), Shard::parse(shard)) {
    reference.expect_matching(reads);
  }

  Reference reference;  ///< first, because CRAM is decoded against it
  SortedReads reads;
};

}  // namespace ccsflow::bio
