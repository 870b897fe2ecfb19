#include "execute/shell_script.hpp"

#include <random>

#include "tests/support/testing.hpp"

namespace ccsflow::test {

class ShellScript : public Sandbox {
 protected:
  static std::string render(const std::string& script, const Strings& values) {
    return render_script(parse_template(script, {"flow.toml", 1}),
                         [&](const Reference&) { return values; });
  }
};

TEST_F(ShellScript, AnyValueStaysTextInAnyQuoting) {
  const Strings pieces = {"'",
                          "\"",
                          "$(touch pwned)",
                          "`touch pwned`",
                          " ",
                          "\\",
                          "*",
                          "$HOME",
                          ";",
                          "\n",
                          "é",
                          "x",
                          "#",
                          "}",
                          "EOF"};
  const Strings scripts = {"printf '<%s>' {params.x}",
                           "printf %s \"<{params.x}>\"",
                           "printf %s '<{params.x}>'",
                           "printf %s $'<{params.x}>'",
                           "# it's {params.x}\nprintf %s \"$(printf '<%s>' {params.x})\"",
                           ": $((1 << 2)) <<< \"it's\"\nhead -c -1 <<EOF\n<{params.x}>\nEOF\n",
                           ": <<'END'\nit's \"\nEND\nprintf '<%s>' {params.x}"};
  std::mt19937 random(1);
  for (int trial = 0; trial < 25; ++trial) {
    std::string value;
    for (auto count = random() % 6; count > 0; --count) value += pieces[random() % pieces.size()];
    for (const std::string& script : scripts) {
      EXPECT_EQ(ok(render(script, {value})), "<" + value + ">") << script;
    }
  }
  EXPECT_FALSE(exists("pwned"));
}

TEST_F(ShellScript, AListIsSeparateWords) {
  EXPECT_EQ(ok(render("printf '<%s>' {in.x}", {"a b", "c"})), "<a b><c>");
}

TEST_F(ShellScript, LeavesTheShellsOwnBracesAlone) {
  EXPECT_EQ(render("echo ${HOME} ${params.x} {a,b} {{params.x}} | awk '{print $1}'", {"v"}),
            "echo ${HOME} ${params.x} {a,b} {params.x} | awk '{print $1}'\n");
}

TEST_F(ShellScript, RefusesWhereNoQuotingIsSafe) {
  EXPECT_THAT(refusal_of([] { render("echo $(({params.x} + 1))", {"a[$(reboot)]"}); }),
              HasSubstr("arithmetic"));
  EXPECT_THAT(refusal_of([] { render("cat <<'E'\n{params.x}\nE\n", {"\nE\nreboot"}); }),
              HasSubstr("here-document"));
}

}  // namespace ccsflow::test
