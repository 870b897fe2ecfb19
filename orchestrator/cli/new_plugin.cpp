#include <boost/algorithm/string/replace.hpp>

#include "catalog/plugins.hpp"
#include "cli/commands.hpp"
#include "support/error.hpp"
#include "support/layout.hpp"

namespace ccsflow {
namespace {

/// The new project is the example plugin under another name.
constexpr const char* kExample = "methylation_summary";

int new_plugin(const Command& command, const Strings& words) {
  const auto arguments = command.parse(words, 1);
  if (!arguments) return kExitSuccess;
  const std::string name = arguments->words.empty() ? "" : arguments->words[0];
  if (!is_identifier(name)) refuse("give the plugin a name of letters, digits and underscores");
  if (contains(Plugins().names(), name)) refuse("there is already a plugin named {}", name);
  if (!fs::create_directory(name) && !fs::is_empty(name)) {
    refuse("the folder {} is not empty", name);
  }
  for (const auto& entry : fs::directory_iterator(layout::data() / "examples" / kExample)) {
    if (!entry.is_regular_file()) continue;
    write_file(name / entry.path().filename(),
               boost::replace_all_copy(try_read_file(entry.path()).value(), kExample, name));
  }
  fmt::print(
      "Wrote {0}/. Build and try it with:\n\n"
      "  cmake -S {0} -B {0}/build -DCMAKE_PREFIX_PATH={1}\n"
      "  cmake --build {0}/build\n"
      "  export CCSFLOW_PLUGIN_PATH=\"$PWD/{0}/build\"\n"
      "  ccsflow stage {0}.by_contig --help\n"
      "  ccsflow run {0}/workflow.toml --help\n",
      name, shell_quote(layout::prefix().native()));
  return kExitSuccess;
}

}  // namespace

Command new_plugin_command() {
  return {"new-plugin", "NAME", "Write a CMake project for a new plugin", {}, new_plugin};
}

}  // namespace ccsflow
