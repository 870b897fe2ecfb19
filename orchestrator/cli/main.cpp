#include <csignal>
#include <cstdio>

#include "ccsflow/refusal.hpp"
#include "cli/commands.hpp"

int main(int argc, char** argv) {
  try {
    return ccsflow::dispatch({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "ccsflow: %s\n", error.what());
    return dynamic_cast<const ccsflow::Refusal*>(&error) ? ccsflow::kExitRefused
                                                         : ccsflow::kExitFailure;
  }
}
