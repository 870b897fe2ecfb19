// A plugin whose stages misbehave on request.

#include <csignal>
#include <fstream>

#include "ccsflow/plugin.hpp"

namespace {

using namespace ccsflow;

// NOLINTNEXTLINE(cert-err58-cpp)
const bool kLoaded = std::string_view(VARIANT) == "good" || std::raise(SIGSEGV) == 0;

void act(const Context& context) {
  const std::string how = context.text("how");
  std::ofstream(context.output("text")) << how << context.integer("number") << std::endl;
  context.log("about to " + how);
  if (how == "crash") std::raise(SIGSEGV);
  if (how == "exit") std::_Exit(0);
  if (how == "refuse") throw Refusal("that is no good");
  if (how == "hunger" && context.memory() < (std::uint64_t{2} << 30U)) throw std::bad_alloc();
  if (how == "forget") std::filesystem::remove(context.output("text"));
}

}  // namespace

CCSFLOW_PLUGIN("Misbehaves", Stage{.name = "act",
                                   .help = "Does as it is told",
                                   .inputs = {optional_file("model", "Any file")},
                                   .parameters = {text("how", nullptr, "What to do",
                                                       "work|crash|exit|refuse|hunger|forget"),
                                                  integer("number", "1", "Any digit", "0", "9")},
                                   .outputs = {{"text", "acted.txt", "What it did"}},
                                   .run = act})
