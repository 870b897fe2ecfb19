#include "support/process.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

/// The tool `shout` exists only in its environment, and reads a file from an awkward place.
class Environment : public Sandbox {
 protected:
  Environment() {
    write("far, away: too/in.txt", "quiet\n");
    write("programs/shout",
          "#!/bin/sh\ncase $1 in -V) echo shout 1.0 ;; wait) echo $$ > \"$2\"; exec sleep 600 ;; "
          "*) tr a-z A-Z < \"$1\" ;; esac\n");
    write("flow.toml", R"(
      [tools.shout]
      version_arguments = "-V"
      version_pattern = 'shout (\S+)'
      conda = "programs"
      image = "image"
      [steps.s]
      tools = "shout"
      in.text = "far, away: too/in.txt"
      out.o = "o"
      run = "shout {in.text} > {out.o}"
      publish.o = "o")");
  }

  void use_stand_ins() { prepend_path(source_dir() / "tests/stand_ins/runtimes"); }
};

TEST_F(Environment, ApptainerRunsAToolFromALocalImage) {
  if (sh("command -v apptainer || command -v micromamba").status != 0) {
    GTEST_SKIP() << "Debian 12 has no Apptainer, and there is no micromamba to install it with";
  }
  REQUIRE_COMMAND("command -v apptainer");
  ok(R"sh(
    mkdir -p image/{bin,dev,proc,sys,tmp,var/tmp,etc} home
    touch image/etc/{passwd,group}
    cp programs/shout /bin/sh $(command -v tr) image/bin/
    for library in $(ldd image/bin/{sh,tr} | grep -oP '\s\K/\S+'); do install -D $library image$library; done
    cmake --install "$(dirname "$(command -v ccsflow)")/.." --prefix prefix
    chmod -R a+rwX .)sh");
  // As root, Apptainer needs capabilities that a virtual machine may withhold.
  const std::string user =
      ::geteuid() == 0 ? "setpriv --reuid=nobody --regid=nogroup --clear-groups " : "";
  ok("PATH=$(dirname $(realpath $(command -v apptainer))):/usr/bin:/bin; " + user +
     "env HOME=$PWD/home XDG_CACHE_HOME= prefix/bin/ccsflow run flow.toml -profile apptainer");
  EXPECT_EQ(read("flow_results/o"), "QUIET\n");
  EXPECT_THAT(fails(2, "ccsflow run flow.toml"), HasSubstr("shout is not on PATH"));
}

TEST_F(Environment, AnImageIsPulledOnce) {
  write("bin/singularity", R"sh(#!/bin/bash
    if [[ $1 == pull ]]; then echo "$3" >> pulls; touch "$2"; exit; fi
    while [[ $1 != *.sif ]]; do shift; done
    PATH=$(dirname "$1")/../programs:$PATH exec "${@:2}")sh");
  prepend_path(path("bin"));
  ok("ccsflow run flow.toml -profile singularity --singularity_cache images; ccsflow run flow.toml "
     "-profile singularity --singularity_cache images --force s");
  EXPECT_EQ(read("pulls") + read("flow_results/o"), "docker://image\nQUIET\n");
}

TEST_F(Environment, AnOldSingularityThatTalksAroundItsToolsWorks) {
  write("bin/singularity", R"sh(#!/bin/bash
    if [[ $1 == pull ]]; then touch "$2"; exit; fi
    while [[ $1 != *.sif ]]; do
      [[ $1 != --mount ]] || { echo "unknown flag: --mount" >&2; exit 1; }
      [[ $1 != --bind ]] || bound+=" $2"
      shift
    done
    echo "WARNING: underlay of /etc/localtime required more than 50 bind mounts" >&2
    if [[ $3 == --version ]]; then echo 2.80; else echo "$bound"; fi
    echo "INFO: Cleaning up image..." >&2)sh");
  prepend_path(path("bin"));
  write("data/in.txt", "");
  write("flow.toml", R"(
    [steps.s]
    tools = ["whatshap", "minimap2"]
    in.text = "data/in.txt"
    out.o = "o"
    run = "whatshap {in.text} > {out.o}"
    publish.o = "o"
    [tools.minimap2]
    image = "image")");
  ok("ccsflow run flow.toml -profile singularity");
  EXPECT_THAT(read("flow_results/o"), HasSubstr(" " + path("data").string() + " "));
  EXPECT_THAT(ok("ccsflow lineage flow_results/o"), HasSubstr("whatshap = 2.80\n"));
}

TEST_F(Environment, ACondaEnvironmentIsMadeOnce) {
  use_stand_ins();
  set("CONDA_PACKAGES", path());
  ok("ccsflow run flow.toml -profile conda; ccsflow run flow.toml -profile conda --force s");
  EXPECT_EQ(read("flow_results/o"), "QUIET\n");
  EXPECT_EQ(table("calls").size(), 1);
}

TEST_F(Environment, ADockerContainerSeesItsInputsAndEndsWithItsTask) {
  use_stand_ins();
  set("DOCKER_IMAGES", path());
  ok("mv programs image; ccsflow run flow.toml -profile docker");
  EXPECT_EQ(read("flow_results/o"), "QUIET\n");

  // Started by hand, since a worker would end the stand-in's "container" as its own descendant.
  const pid_t launcher = start(
      "setsid $(dirname $(command -v ccsflow))/../libexec/ccsflow/ccsflow-enter docker image shout "
      "wait " +
      path("pid").string());
  ASSERT_TRUE(eventually([&] { return read("pid").ends_with('\n'); }));
  ::kill(-launcher, SIGKILL);
  EXPECT_TRUE(
      eventually([&] { return sh("grep -q 'State:.S' /proc/$(cat pid)/status").status != 0; }));
}

}  // namespace ccsflow::test
