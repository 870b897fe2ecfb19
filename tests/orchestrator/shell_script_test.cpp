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
                          "&",
                          "?",
                          "EOF"};
  const Strings scripts = {
      "printf '<%s>' {params.x}",
      "printf %s \"<{params.x}>\"",
      "printf %s '<{params.x}>'",
      "printf %s $'<{params.x}>'",
      "# it's {params.x}\nprintf %s \"$(printf '<%s>' {params.x})\"",
      ": $((1 << 2)) <<< \"it's\"\nhead -c -1 <<EOF\n<{params.x}>\nEOF\n",
      ": <<'END'\nit's \"\nEND\nprintf '<%s>' {params.x}",
      "printf %s \"`printf '<%s>' {params.x}`\"",
      "x=`printf %s \"<{params.x}>\"`; printf %s \"$x\"",
      R"sh(printf %s "`printf %s \"\`printf %s '<{params.x}>'\`\"`")sh",
      R"sh(printf %s "$(case a in b|c) ;; (d) ;; a) printf '<%s>' {params.x} ;; esac)")sh",
      R"sh(printf %s "$(case a in a) printf %s '<{params.x}>'; esac)")sh",
      R"sh(: "$(if :; then case a in @(a|b)) ;; esac; fi) it's"; printf '<%s>' {params.x})sh",
      "f() { printf '<%s>' {params.x}; }; export -f f; echo | xargs bash -c f",
      R"sh(s='<_>'; printf %s "${s/_/{params.x}}")sh",
      R"sh(s={params.x}'<'; printf %s "${s#{params.x}}${none:-{params.x}}>")sh",
      "s='<_>'; head -c -1 <<EOF\n${s/_/{params.x}}\nEOF\n",
      "head -c -1 <<-EOF\n\t`printf %s '<{params.x}>'`\n\tEOF\n",
      "IFS=x; a='<'; printf %s \"$a{params.x}\"'>'",
      "[[ {params.x} == {params.x} && ( a < b ) ]] && printf '<%s>' {params.x}"};
  std::mt19937 random(1);
  for (int trial = 0; trial < 25; ++trial) {
    std::string value;
    for (auto count = random() % 6; count > 0; --count) value += pieces[random() % pieces.size()];
    for (const std::string& script : scripts) {
      EXPECT_EQ(ok("shopt -s extglob\n" + render(script, {value})), "<" + value + ">") << script;
    }
  }
  EXPECT_FALSE(exists("pwned"));
}

TEST_F(ShellScript, AListIsSeparateWords) {
  EXPECT_EQ(ok(render("printf '<%s>' {in.x}", {"a b", "c"})), "<a b><c>");
  EXPECT_EQ(ok(render("x={in.x}; printf '<%s>' \"$x\"", {"a", "c"})), "<a c>");
}

TEST_F(ShellScript, ANumberDoesNotBecomePartOfARedirection) {
  EXPECT_EQ(ok(render("echo {params.x}>file; cat file", {"2"})), "2\n");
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
  EXPECT_THAT(refusal_of([] { render("cat <<'E'\n{params.x}\nE\n", {"E"}); }),
              HasSubstr("here-document"));
  for (const char* script :
       {"[[ {params.x} -gt 1 ]]", "echo ${s:{params.x}}", "a[{params.x}]=1", "echo \\{params.x}",
        "echo \"${a:-'{params.x}'}\"", "echo ( {params.x}"}) {
    EXPECT_THAT(refusal_of([&] { render(script, {"a[$(false)]"}); }), HasSubstr("cannot stand"))
        << script;
  }
}

}  // namespace ccsflow::test
