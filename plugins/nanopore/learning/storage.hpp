#pragma once

// Examples and tensors are stored as the read-level HiFi models store theirs.

#include "ccsmeth/model/weights.hpp"
#include "ccsmeth/training/examples.hpp"

namespace ccsflow::nanopore {

using ccsmeth::Examples;
using ccsmeth::ExampleWriter;
using ccsmeth::read_checkpoint;
using ccsmeth::Weights;
using ccsmeth::write_checkpoint;

inline void put_values(Weights& tensors, const char* name, std::vector<float> values) {
  tensors[name] = {{std::ssize(values)}, std::move(values)};
}

}  // namespace ccsflow::nanopore
