#pragma once

#include <stdexcept>

namespace ccsflow {

/// The user's command, workflow or input is at fault, so trying again cannot help.
/// The message names the file and the cause.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace ccsflow
