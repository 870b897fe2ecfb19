#pragma once

// A fuzzer defines the two functions that are declared first. It runs in a folder of its own.

#include <cstdint>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include "ccsflow/refusal.hpp"

namespace ccsflow::fuzz {

/// Valid inputs to start from.
std::vector<std::string> seeds();
/// Parses `bytes`. A Refusal is a right answer; any other exception is a finding.
void parse(std::string_view bytes);

/// For a parser that takes a path.
inline std::string file_holding(std::string_view bytes, const std::string& name = "input") {
  std::ofstream(name, std::ios::binary) << bytes;
  return name;
}

}  // namespace ccsflow::fuzz

// NOLINTBEGIN(misc-definitions-in-headers): each fuzzer is a single source file
extern "C" __attribute__((visibility("default"))) int LLVMFuzzerInitialize(int*, char***) {
  int number = 0;
  for (const std::string& seed : ccsflow::fuzz::seeds()) {
    ccsflow::fuzz::file_holding(seed, "corpus/seed" + std::to_string(++number));
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    ccsflow::fuzz::parse({reinterpret_cast<const char*>(data), size});
  } catch (const ccsflow::Refusal&) {
    return 0;
  }
  return 0;
}
// NOLINTEND(misc-definitions-in-headers)
