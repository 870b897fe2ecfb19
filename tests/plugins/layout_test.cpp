#include "tests/support/testing.hpp"

namespace ccsflow::test {

using PluginLayout = Sandbox;

// A task's key covers the library that runs it.
TEST_F(PluginLayout, TheLibrariesThatCallAndAlignHoldNoCodeThatCounts) {
  const std::string find =
      "nm -C $(dirname $(command -v ccsflow))/../lib/ccsflow/plugins/{}.so | grep -cE "
      "'decode_calls|CallStore|SiteOptions|SiteRows|pile_up' || true";
  for (const char* name : {"ccsmeth", "nanopore", "minimap2", "pbmm2", "pbccs"}) {
    EXPECT_EQ(ok(fmt::format(fmt::runtime(find), name)), "0\n") << name;
  }
  EXPECT_NE(ok(fmt::format(fmt::runtime(find), "pileup")), "0\n");
}

TEST_F(PluginLayout, EachSharedLibraryIncludesOnlyThoseBeforeIt) {
  const Strings order = split(
      ok("sed -nE 's/^shared_code\\(([a-z_]+).*/\\1/p' $SOURCE/plugins/lib/CMakeLists.txt"), '\n');
  ASSERT_GE(order.size(), 9);
  for (auto name = order.begin(); name != order.end(); ++name) {
    EXPECT_EQ(ok(fmt::format("grep -r '#include \"' $SOURCE/plugins/lib/{} | grep -vE "
                             "'\"(ccsflow|lib/({}))/' || true",
                             *name, fmt::join(order.begin(), name + 1, "|"))),
              "");
  }
}

TEST_F(PluginLayout, AStageGivesItsOwnMethodsAndMayStandUnderAnotherPrefix) {
  // Version 1's table is followed by something that is no function.
  write("plugin.c", R"(
    #include <ccsflow/plugin.h>
    #include <string.h>
    static int run(const ccsflow_host* host, const void* data) { return CCSFLOW_OK; }
    static const void* extension(const ccsflow_stage* stage, const char* id) {
      return strcmp(id, CCSFLOW_METHODS) == 0 ? "Nothing was done." : NULL;
    }
    static const ccsflow_stage stages[] = {{.name = NAME, .run = run}};
    static const ccsflow_plugin plugin = {VERSION, "", stages, 1, VERSION == 1 ? (void*)8 : extension};
    const ccsflow_plugin* ccsflow_plugin_entry(void) { return &plugin; })");
  write("flow.toml", R"(
    [steps.old]
    uses = "old.idle"
    [steps.new]
    uses = "dmr.idle"
    [steps.say]
    out.text = "text"
    run = "echo {run.methods} > {out.text}"
    publish.text = "text")");
  ok("c() { cc -shared -fPIC -I$SOURCE/orchestrator/sdk/include plugin.c \"$@\"; }; c -DVERSION=1 "
     "'-DNAME=\"idle\"' -o old.so;"
     "c -DVERSION=2 '-DNAME=\"dmr.idle\"' -o new.so; CCSFLOW_PLUGIN_PATH=$PWD ccsflow run "
     "flow.toml");
  EXPECT_EQ(read("flow_results/text"), "Nothing was done.\n");
}

}  // namespace ccsflow::test
