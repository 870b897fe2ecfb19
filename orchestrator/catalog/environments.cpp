#include "catalog/environments.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include "support/digest.hpp"
#include "support/error.hpp"
#include "support/layout.hpp"
#include "support/process.hpp"

namespace ccsflow {
namespace {

std::string first_installed(const Strings& programs) {
  for (const std::string& program : programs) {
    if (const auto path = find_program(program)) return *path;
  }
  refuse("this profile needs {} on PATH", fmt::join(programs, " or "));
}

/// Runs the command that makes `target`, unless it has finished before. Other runs wait meanwhile.
template <typename Command>
void make_once(const fs::path& target, const Command& command) {
  const fs::path finished = target.string() + ".ready";
  if (fs::exists(finished) && fs::exists(target)) return;
  fs::create_directories(target.parent_path());
  const Descriptor lock(target.string() + ".lock", O_RDWR | O_CREAT);
  ::flock(lock.get(), LOCK_EX);
  if (fs::exists(finished) && fs::exists(target)) return;
  fs::remove(finished);
  fs::remove_all(target);
  const Strings words = command();
  fmt::print(stderr, "Making {}\n", target.string());
  const Captured result = capture(words);
  constexpr std::size_t kShown = 1500;
  if (result.status != 0 || !fs::exists(target)) {
    refuse("{} failed:\n{}", shell_join(words),
           result.output.substr(result.output.size() - std::min(kShown, result.output.size())));
  }
  write_file(finished, "");
}

}  // namespace

Strings enter_conda(const std::string& tool, const Strings& packages, const fs::path& cache) {
  const fs::path prefix = cache / (tool + "-" + digest_of(shell_join(packages)).substr(0, 12));
  make_once(prefix, [&] {
    Strings command = {first_installed({"micromamba", "mamba", "conda"}),
                       "create",
                       "--yes",
                       "--prefix",
                       prefix,
                       "--override-channels",
                       "-c",
                       "conda-forge",
                       "-c",
                       "bioconda"};
    command.insert(command.end(), packages.begin(), packages.end());
    return command;
  });
  return {layout::bundled_tools() / "ccsflow-enter", "conda", prefix};
}

Strings enter_container(const std::string& runtime, const std::string& image,
                        const fs::path& cache) {
  const std::string launcher = layout::bundled_tools() / "ccsflow-enter";
  if (runtime == "docker") return {launcher, first_installed({"docker"}), image};
  const std::string program =
      first_installed({runtime, runtime == "apptainer" ? "singularity" : "apptainer"});
  if (image.starts_with('/')) return {launcher, program, image};
  std::string name = image;
  std::ranges::replace_if(
      name, [](char c) { return c == '/' || c == ':' || c == '@'; }, '-');
  const fs::path file = cache / (name + ".sif");
  make_once(file, [&] {
    return Strings{program, "pull", file,
                   image.find("://") == image.npos ? "docker://" + image : image};
  });
  return {launcher, program, file};
}

}  // namespace ccsflow
