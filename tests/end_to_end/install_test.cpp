#include "support/layout.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

class Installed : public Sandbox {
 protected:
  Installed() {
    set("BUILD", layout::prefix());
    set("CCSFLOW_ASSETS", path("no assets"));
  }

  void expect_demo(const std::string& program) const {
    const std::string output = ok(program + " demo");
    EXPECT_THAT(output, HasSubstr("8 of 8 planted, with 0 elsewhere"));
    EXPECT_THAT(output, HasSubstr("with 0 switch errors"));
  }
};

TEST_F(Installed, RunsTheDemoAndUsersOwnPlugins) {
  ok("cmake --install $BUILD --prefix first; mv first 'my prefix'");
  prepend_path(path("my prefix/bin"));
  expect_demo("ccsflow");

  ok(R"sh(
    examples="$PWD/my prefix/share/ccsflow/examples"
    ccsflow new-plugin mine
    for project in mine "$examples/plain_c"; do
      cmake -S "$project" -B "built/${project##*/}" -DCMAKE_PREFIX_PATH="$PWD/my prefix"
      cmake --build "built/${project##*/}"
    done)sh");
  set("CCSFLOW_PLUGIN_PATH", "built/mine:built/plain_c");
  const std::string options = " -profile test -w ccsflow_demo/work --outdir out";
  ok("ccsflow run mine/workflow.toml" + options);
  EXPECT_THAT(ran("ccsflow_demo/work"), ElementsAre("page", "summary (demo, simulated)"));
  EXPECT_EQ(table("out/test/summary/demo.simulated.by_contig.tsv").size(), 3);
  ok("ccsflow run 'my prefix/share/ccsflow/examples/replace_step.toml'" + options);
  EXPECT_THAT(ran("ccsflow_demo/work"), UnorderedElementsAre("dmr_filter (demo, simulated)", "page",
                                                             "tally (demo, simulated)"));
  EXPECT_EQ(read("out/test/diff_methyl/demo.simulated.long_regions.txt"), "8\n");
  EXPECT_THAT(fails(2,
                    "ccsflow plan ccsmethphase -c 'my prefix/share/ccsflow/examples/cluster.toml' "
                    "-profile campos"),
              HasSubstr("'campus'"));
}

TEST_F(Installed, TheDebRunsTheDemo) {
  REQUIRE_COMMAND("command -v dpkg-shlibdeps");
  ok("cpack --config $BUILD/CPackConfig.cmake -B deb; dpkg -x deb/*.deb root");
  EXPECT_THAT(ok("dpkg -f deb/*.deb Depends"),
              ::testing::AllOf(HasSubstr("minimap2"), HasSubstr("libtorch"), HasSubstr("libhts")));
  expect_demo("root/usr/bin/ccsflow");
}

TEST_F(Installed, TheTarballNeedsOnlyTheCLibraryAndAShell) {
  REQUIRE_COMMAND("command -v patchelf");
  ok("$SOURCE/packaging/make-tarball $BUILD ccsflow.tar.gz; mkdir bare; tar xf ccsflow.tar.gz; ln "
     "-s $(command -v bash) bare/");
  EXPECT_EQ(
      ok("find ccsflow/bin ccsflow/libexec ccsflow/lib/ccsflow/plugins -type f -exec ldd {} + 2> "
         "/dev/null | "
         "grep '=>' | grep -v \"$PWD\" | grep -vE 'lib(c|m|mvec|dl|rt|pthread|resolv).so' || true"),
      "");
  expect_demo("PATH=$PWD/bare ccsflow/bin/ccsflow");
}

}  // namespace ccsflow::test
