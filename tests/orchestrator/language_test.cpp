// Named values, scopes, defaults and parts.

#include "tests/support/testing.hpp"

namespace ccsflow::test {

class Language : public Sandbox {
 protected:
  Language() {
    write("base.toml", R"(
      [params]
      loud = { type = "boolean", default = false }
      [tables.sheet]
      rows = [{ group = "g", id = "a", kind = "x" }, { group = "g", id = "a", kind = "y" },
              { group = "h", id = "b", kind = "x" }]
      [scopes]
      sample = ["sheet.group", "sheet.id"]
      [let]
      name = "{sheet.group}.{sheet.id}"
      [defaults]
      each = "sample"
      publish_prefix = "base/"
      [steps.first]
      out.text = "o.txt"
      run = "echo {let.name} > {out.text}"
      publish.text = "{let.name}.txt")");
    write("shout.toml", R"(
      [part.inputs]
      text = "What to shout"
      ending = { help = "What follows it", optional = true }
      [part.outputs]
      text = "{steps.shout.text}"
      [steps.shout]
      each = "sample"
      out.text = "o.txt"
      run = "echo $(tr a-z A-Z < {inputs.text}){inputs.ending} > {out.text}")");
  }

  void flow(const std::string& text) { write("flow.toml", "include = 'base.toml'\n" + text); }
  std::string results(const std::string& options = "") {
    return ok("rm -rf flow_results; ccsflow run flow.toml " + options +
              " 2> log || cat log; cd flow_results; grep -r --exclude-dir=pipeline_info . | sort");
  }
};

TEST_F(Language, DefaultsReachOnlyTheirOwnFile) {
  flow(R"(
    [steps.all]
    out.text = "o.txt"
    run = "echo $(cat {steps.first.text}) > {out.text}"
    publish.text = "all.txt")");
  EXPECT_EQ(results(), "all.txt:g.a h.b\nbase/g.a.txt:g.a\nbase/h.b.txt:h.b\n");
  flow(R"(
    defaults.each = "sheet"
    [steps.first]
    run = "echo new > {out.text}"
    publish.text = "{sheet.id}.txt")");
  EXPECT_EQ(results(), "a.txt:new\nb.txt:new\n");
}

TEST_F(Language, ANamedValueServesInTextConditionsAndAmounts) {
  flow(R"toml(
    [let]
    name = "{sheet.id}"
    mixed = { when = "any(sheet.kind == 'x') && any(sheet.kind == 'y')" }
    tone = [{ value = "loud", when = "params.loud" }, "soft"]
    cores = [{ value = 2, when = "let.tone == 'loud'" }, 1]
    best = "{steps.second.text ?? steps.first.text}"
    [steps.second]
    each = "sample"
    when = "let.mixed"
    out.text = "o.txt"
    run = "echo mixed > {out.text}"
    [steps.third]
    each = "sample"
    out.text = "o.txt"
    run = "echo $(cat {let.best}) {let.mixed} {let.tone} > {out.text}"
    publish.text = "{let.name}.{let.tone}"
    cpus = "{let.cores}"
    [profiles.plain]
    let.tone = "plain")toml");
  const std::string base = "base/a.txt:a\nbase/b.txt:b\n";
  EXPECT_EQ(results(), "a.soft:mixed true soft\nb.soft:b false soft\n" + base);
  EXPECT_EQ(results("--loud"), "a.loud:mixed true loud\nb.loud:b false loud\n" + base);
  EXPECT_THAT(results("--loud -profile plain"), HasSubstr("a.plain:mixed true plain\n"));
}

TEST_F(Language, PartsAreJoinedByTheirInputsAndOutputsAndCanBeReplaced) {
  write("gather.toml", R"(
    part.inputs.earlier = "A part with the output text"
    [steps.all]
    out.text = "o.txt"
    run = "echo $(cat {inputs.earlier.text}) > {out.text}"
    publish.text = "all.txt")");
  flow(R"(
    parts.loud = { from = "shout.toml", in.text = "{steps.first.text}" }
    parts.end = { from = "gather.toml", in.earlier = "{parts.loud}" })");
  EXPECT_THAT(results(), HasSubstr("all.txt:G.A H.B\n"));
  write("more.toml", "parts.loud.in.ending = '!'");
  EXPECT_THAT(results("-c more.toml"), HasSubstr("all.txt:G.A! H.B!\n"));

  write("pass.toml", "[part]\ninputs.text = 'Anything'\noutputs.text = '{inputs.text}'");
  write("more.toml", "parts.loud.from = 'pass.toml'");
  EXPECT_THAT(results("-c more.toml"), HasSubstr("all.txt:g.a h.b\n"));
  EXPECT_THAT(ok("ccsflow plan flow.toml -c more.toml"), Not(HasSubstr("shout")));
}

TEST_F(Language, AFilesOwnTableComesBeforeAScopeOfItsName) {
  flow(R"(
    tables.sample.rows = [{ n = 1 }]
    [steps.own]
    each = "sample"
    out.text = "o.txt"
    run = "echo {sample.n} > {out.text}"
    publish.text = "own")");
  EXPECT_EQ(results(), "base/g.a.txt:g.a\nbase/h.b.txt:h.b\nown:1\n");
}

TEST_F(Language, MistakesAreRefusedWithTheirLine) {
  write("nosy.toml", "[part]\n[steps.peek]\nrun = 'cat {steps.first.text}'");
  write("twin.toml", "[part]\n[steps.first]\nrun = 'true'");
  write("vague.toml", "part.inputs.text = ''\n[steps.s]\nrun = 'cat {inputs.txt}'");
  std::string doubling = "steps.s.run = ': {let.v20}'\nlet.v0 = 'x'\n";
  for (int i = 1; i <= 20; ++i) {
    doubling += fmt::format("let.v{0} = '{{let.v{1}}}{{let.v{1}}}'\n", i, i - 1);
  }
  const std::string check =
      "[checks.c]\nuses = 'dss.groups'\nwith = { compare = 'g,h', group_list = '{sheet.group}' }\n";
  const std::map<std::string, std::string> mistakes = {
      {"steps.s.run = ': {let.nme}'",
       "flow.toml:2: unknown name 'let.nme'; did you mean 'let.name'?"},
      {"let.v = '{params.lod}'\nsteps.s.run = ': {let.v}'",
       "flow.toml:2: unknown name 'params.lod'"},
      {"let = { a = '{let.b}', b = '{let.a}' }\nsteps.s.run = ': {let.a}'", "by way of itself"},
      {doubling, "grow to over 100000 pieces"},
      {"steps.s = { run = 'true', each = 'smple' }", "did you mean 'sample'?"},
      {"steps.s = { run = 'true', after = 'frist' }", "after: there is no step 'frist'"},
      {"steps.s = { run = 'true', when = 'let.name' }", "a condition cannot read let.name"},
      {"steps.s.run = ': {params.loud ?? let.name}'", "let.name can stand beside ?? only if"},
      {"steps.s = { run = 'true', in.x = { value = 'flow.toml', where = 'params.loud' } }",
       "'where' goes with an input that gathers"},
      {"defaults.cpu = 2", "did you mean 'cpus'?"},
      {"parts.p.from = 'shout.toml'", "flow.toml:2: the part 'p' must be given its 'text'"},
      {"parts.p = { from = 'shout.toml', in.txt = 'x' }",
       "has no input 'txt'; did you mean 'text'?"},
      {"parts.p.from = 'nosy.toml'", "nosy.toml:3: steps.first.text is outside the part 'p'"},
      {"parts.p.from = 'twin.toml'", "twin.toml:2: steps.first is already defined in"},
      {"parts.p = { from = 'vague.toml', in.text = 'x' }", "declares no input 'txt'"},
      {check + "metrics.name = 'string'\n[steps.s]\nrun = ': {checks.c.nme}'",
       "did you mean 'checks.c.name'?"},
      {check + "metrics.group1.choices = ['g', 'h']\n[steps.s]\nrun = 'true'\n"
               "when = \"checks.c.group1 == 'i'\"",
       "checks.c.group1: 'i' is not one of g, h"},
      {check + "metrics.group1 = 'integer'", "group1: 'g' is not a whole number"},
      {check + "metrics.group3 = 'string'", "check 'c' reports no 'group3'"}};
  for (const auto& [text, message] : mistakes) {
    flow(text);
    EXPECT_THAT(fails(2, "ccsflow plan flow.toml"), HasSubstr(message));
  }
}

TEST_F(Language, HelpListsRequiredParametersFirstAndTheRestByTopic) {
  flow(R"(
    defaults.topic = "Shape"
    [params]
    width = { default = 1 }
    colour = { default = "red", topic = "Paint" }
    height = { default = 1 }
    size = { type = "integer" })");
  EXPECT_EQ(ok("ccsflow run flow.toml --help | grep -oE '^[A-Za-z]+:$|^  --(loud|width|colour|"
               "height|size|outdir|account)' | xargs"),
            "Required: --size Parameters: --loud Shape: --width --height Paint: --colour Running: "
            "--outdir Slurm: --account\n");
}

}  // namespace ccsflow::test
