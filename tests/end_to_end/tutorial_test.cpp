#include <regex>

#include "tests/support/testing.hpp"

namespace ccsflow::test {

using Tutorial = Sandbox;

// Each `sh` block runs, and each line of a `text` block is in what the one before it printed.
TEST_F(Tutorial, ItsCommandsPrintWhatItShows) {
  const auto single_spaced = [](const std::string& text) {
    return std::regex_replace(text, std::regex("[ \t]+"), " ");
  };
  std::string fence;
  std::string script;
  std::string printed;
  int shown = 0;
  for (const std::string& line : split(read(source_dir() / "docs/tutorial.md"), '\n')) {
    if (line.starts_with("```")) {
      if (fence == "```sh") printed = single_spaced(ok(std::exchange(script, "")));
      fence = fence.empty() ? line : "";
    } else if (fence == "```sh") {
      script += line + "\n";
    } else if (fence == "```text") {
      EXPECT_THAT(printed, HasSubstr(single_spaced(line)));
      ++shown;
    }
  }
  EXPECT_GT(shown, 10);
  EXPECT_TRUE(exists("results/study/mine/patient.txt"));
}

}  // namespace ccsflow::test
