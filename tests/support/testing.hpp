#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <set>

#include "support/files.hpp"
#include "support/json.hpp"

namespace ccsflow::test {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::UnorderedElementsAre;

fs::path source_dir();
/// A file under CCSFLOW_TEST_DATA.
fs::path data(const std::string& path);

/// Skips a test that lacks something; with CCSFLOW_TEST_ALL set, fails it instead.
#define REQUIRE(available, what)                                          \
  if (!(available)) {                                                     \
    ASSERT_EQ(environment("CCSFLOW_TEST_ALL"), "") << "needs " << (what); \
    GTEST_SKIP() << "needs " << (what);                                   \
  }
#define REQUIRE_DATA() REQUIRE(!environment("CCSFLOW_TEST_DATA").empty(), "CCSFLOW_TEST_DATA")
#define REQUIRE_COMMAND(command) REQUIRE(sh(command).status == 0, command)

/// The message with which `action` is refused; empty if it is not.
std::string refusal_of(const std::function<void()>& action);
/// Polls for up to three minutes, which a busy machine may need.
bool eventually(const std::function<bool()>& condition);

using Table = std::vector<Strings>;
Table parse_table(const std::string& text);

/// A test in a folder of its own, with ccsflow on PATH and no way to reach a real asset URL.
class Sandbox : public ::testing::Test {
 protected:
  struct Result {
    int status;
    std::string output;  ///< both streams
  };

  Sandbox();
  ~Sandbox() override;

  /// Runs bash in the folder. $DATA is the test data, and $SOURCE the source tree.
  Result sh(const std::string& script) const;
  /// The same, expecting success.
  std::string ok(const std::string& script) const;
  /// The same, expecting this status.
  std::string fails(int status, const std::string& script) const;
  /// Starts a command in the background. It is killed when the test ends.
  pid_t start(const std::string& command);
  /// Exports a variable to all later commands.
  void set(const std::string& name, const std::string& value) { exports_[name] = value; }
  void prepend_path(const fs::path& folder) {
    set("PATH", folder.string() + ":" + exports_["PATH"]);
  }

  fs::path path(const fs::path& name = "") const { return folder_.path() / name; }
  void write(const fs::path& name, const std::string& text) const;
  std::string read(const fs::path& name) const;
  bool exists(const fs::path& name) const { return fs::exists(path(name)); }
  /// The cells of the plain or gzipped files that a shell pattern names.
  Table table(const std::string& pattern) const { return parse_table(ok("gzip -dcf " + pattern)); }

  Json last_tasks(const std::string& work = "work") const;
  /// The tasks that the last run carried out, as against finding them cached.
  std::set<std::string> ran(const std::string& work = "work") const;

  /// Writes reads.bam, a real sample with its alignment and haplotype tags removed, and sheet.tsv.
  void unaligned_sample(const std::string& name) const;

  /// Puts the stand-ins for pbmm2, Clair3 and ccs on PATH, with empty models for Clair3.
  void install_stand_ins();

 private:
  std::string prologue() const;

  TemporaryFolder folder_;
  std::map<std::string, std::string> exports_;
};

}  // namespace ccsflow::test
