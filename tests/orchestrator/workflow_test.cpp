#include "tests/support/testing.hpp"

namespace ccsflow::test {

using WorkflowFile = Sandbox;

TEST_F(WorkflowFile, MistakesAreRefusedWithTheirLineAndTheNearestName) {
  const std::string head =
      "[params]\nsize = { type = 'integer', default = 1 }\n[tables.t]\nrows = [{ id = 'a' }, { id "
      "= 'b' }]\n"
      "[steps.first]\neach = 't'\nout = { text = 'o.txt' }\nrun = 'touch {out.text}'\n[steps.s]\n";
  const std::map<std::string, std::string> mistakes = {
      {"run = 'echo {params.sise}'",
       "flow.toml:10: unknown name 'params.sise'; did you mean 'params.size'?"},
      {"run = 'echo {param.size}'", "did you mean 'params.size'?"},
      {"run = 'true'\nin = { x = '{steps.frist.text}' }",
       "flow.toml:11: unknown name 'steps.frist.text'; did you mean 'steps.first.text'?"},
      {"run = 'true'\ncpu = 2", "flow.toml:11: unknown key 'cpu'; did you mean 'cpus'?"},
      {"run = 'true'\nmemory = 'lots'", "flow.toml:11: memory: 'lots' is not an amount"},
      {"run = 'true'\neach = 't.di'", "did you mean 't.id'?"},
      {"run = 'true'\nwhen = 'params.size = 1'", "flow.toml:11: in the condition"},
      {"run = 'true'\nwhen = \"t.id == 'a'\"", "t.id has several values"},
      {"uses = 'dmr.cal'",
       "flow.toml:10: uses: plugin dmr has no stage 'cal'; did you mean 'call'?"},
      {"uses = 'dmr.filter'", "must give dmr.filter its 'dmr'"},
      {"uses = 'dmr.filter'\nin = { dmr = '{steps.first.text}' }",
       "steps.first.text has several values"},
      {"uses = 'dmr.filter'\nin.dmr = 'flow.toml'\nwith.min_difference = 7",
       "flow.toml:12: min_difference: 7 is above 1"},
      {"run = 'true'\nin = { x = 'gone.txt' }", "gone.txt: No such file"},
      {"each = 't'\nrun = 'true'\nout.o = 'o'\npublish.o = 'same.txt'",
       "s (a) and s (b) would both publish same.txt"},
      {"run = 'true'\nout.o = 'o'\npublish.o = '../o'", "is not a usable name"},
      {"run = 'true'\ntools = ['no-such-tool']", "no-such-tool is not on PATH"},
      {"run = 'cat {steps.u.o}'\nout.o = 'o'\n[steps.u]\nrun = 'cat {steps.s.o}'\nout.o = 'o'",
       "in a cycle: s, u"},
      {"run = 'true", "flow.toml:10: not valid TOML"}};
  for (const auto& [step, message] : mistakes) {
    write("flow.toml", head + step + "\n");
    EXPECT_THAT(fails(2, "ccsflow run flow.toml"), HasSubstr(message));
    EXPECT_FALSE(exists("work"));
  }
}

TEST_F(WorkflowFile, IsRefusedPastItsLimits) {
  const auto repeated = [](const std::string& text, int count) {
    return fmt::format("{}", fmt::join(Strings(static_cast<std::size_t>(count), text), ""));
  };
  std::string profiles = "[profiles]\np0 = {}\n";
  for (int i = 1; i <= 12; ++i) {
    write(fmt::format("{}.toml", i), fmt::format("include = ['{0}.toml', '{0}.toml']", i - 1));
    profiles += fmt::format("p{0}.extends = ['p{1}', 'p{1}']\n", i, i - 1);
  }
  write("0.toml", "");
  const std::map<std::string, std::string> files = {
      {repeated("#", 200'000), "is over the limit of 128 KB"},
      {repeated("a.", 50'000) + "a = 1", "nest more than 32 deep"},
      {"a = " + repeated("[']', ", 20'000), "nest more than 32 deep"},
      {"include = '12.toml'", "there are over 100 includes"},
      {profiles, "over 100 profiles are applied"},
      {"a = 'caf\xE9'", "flow.toml is not UTF-8"}};
  for (const auto& [text, message] : files) {
    write("flow.toml", text);
    EXPECT_THAT(fails(2, "ccsflow run flow.toml -profile p12"), HasSubstr(message));
  }
  const std::string brackets = repeated("[.", 40);
  write("flow.toml", fmt::format("\xEF\xBB\xBF# {0}\r\nsteps.s.run = \"\"\": \\\"{0}\\\"\"\"\"\r\n"
                                 "steps.t.run = ': {0}'",
                                 brackets));
  ok("ccsflow run flow.toml");
}

TEST_F(WorkflowFile, ParametersAreTypedAndDocumented) {
  write("flow.toml", R"(
    [params]
    size = { type = "integer", help = "How large" }
    loud = { type = "boolean", default = false }
    shift = { type = "number", default = 0 }
    [steps.say]
    out.text = "o.txt"
    run = "echo {params.size} {params.loud} {params.shift} > {out.text}"
    publish.text = "said.txt")");
  EXPECT_THAT(ok("ccsflow run flow.toml --help"),
              ::testing::ContainsRegex("--size N +How large \\(required\\)"));
  EXPECT_THAT(fails(2, "ccsflow run flow.toml"), HasSubstr("--size is required"));
  EXPECT_THAT(fails(2, "ccsflow run flow.toml --size 1.5"),
              HasSubstr("--size: '1.5' is not a whole number"));
  EXPECT_THAT(fails(2, "ccsflow run flow.toml --sise 1"),
              HasSubstr("unknown option --sise; did you mean '--size'?"));
  EXPECT_THAT(fails(2, "ccsflow run flow.toml --size 1 --size 2"), HasSubstr("given twice"));
  ok("ccsflow run flow.toml --loud --size=3 --shift -0.50");
  EXPECT_EQ(read("flow_results/said.txt"), "3 true -0.5\n");
}

TEST_F(WorkflowFile, TablesScatterAndGatherEvenWhenMadeAtRunTime) {
  write("sheet.csv", "Sample,Count\nA,2\nB,1\nA,1\n");
  write("flow.toml", R"(
    [tables.sheet]
    from = "sheet.csv"
    columns = { Sample = "name", Count = "integer" }
    [tables.parts]
    from = "{steps.split.table}"
    columns = { part = "integer" }
    [steps.split]
    each = "sheet"
    out.table = "parts.tsv"
    run = "(echo part; seq {sheet.Count}) > {out.table}"
    [steps.work]
    each = "parts"
    out.text = "o.txt"
    run = "echo {sheet.Sample}{sheet.Count}.{parts.part} > {out.text}"
    [steps.redo]
    each = "parts"
    when = "sheet.Sample == 'A' && parts.part != 1"
    out.text = "o.txt"
    run = "tr A a < {steps.work.text} > {out.text}"
    [steps.pick]
    each = "parts"
    out.text = "o.txt"
    run = "cp {steps.redo.text ?? steps.work.text} {out.text}"
    [steps.sample]
    each = "sheet.Sample"
    out.text = "o.txt"
    run = "echo $(cat {steps.pick.text}) of {sheet.Count} > {out.text}"
    [steps.all]
    out.text = "o.txt"
    run = "cat {steps.sample.text} > {out.text}"
    publish.text = "all.txt")");
  ok("ccsflow run flow.toml");
  EXPECT_EQ(read("flow_results/all.txt"), "A2.1 a2.2 A1.1 of 2 1\nB1.1 of 1\n");
}

TEST_F(WorkflowFile, IncludesConfigsProfilesAndParamsFilesRiseInPrecedence) {
  write("base.toml", R"(
    [params]
    a.default = "base"
    b.default = "base"
    x.default = "base"
    d.default = "base"
    e.default = "base"
    [steps.say]
    out.text = "o.txt"
    run = "false"
    publish.text = "said.txt")");
  write("flow.toml",
        "include = 'base.toml'\r\n[steps.say]\r\nrun = '''\r\necho {params.a} {params.b} "
        "{params.x} {params.d} {params.e} > {out.text}\r\n'''\r\n");
  write("site.toml",
        "params = { b = 'config', x = 'config' }\n[profiles.one]\nparams.x = 'one'\nengine.outdir "
        "= 'out'\n"
        "[profiles.two]\nparams = { x = 'two', d = 'two' }\n");
  write("p.yaml", "d: yaml\ne: yaml\nmax_memory: 2.GB\n");
  write("p.json", R"({"d": "json", "a": null})");
  ok("ccsflow run flow.toml -c site.toml -profile one,two -params-file p.yaml --e line");
  EXPECT_EQ(read("out/said.txt"), "base config two yaml line\n");
  ok("ccsflow run flow.toml -c site.toml -profile two,one -params-file p.json");
  EXPECT_EQ(read("out/said.txt"), "base config one json base\n");
  EXPECT_THAT(fails(2, "ccsflow run flow.toml -profile slrum"), HasSubstr("did you mean 'slurm'?"));
}

TEST_F(WorkflowFile, AnIndexStaysBesideItsFile) {
  write("my ref.fa", "bases\n");
  write("my ref.fa.fai", "outside\n");
  write("flow.toml", R"(
    [steps.make]
    in = { fasta = "my ref.fa", index = "my ref.fa.fai" }
    out.data = "o.dat"
    run = "touch {out.data}; cp {in.fasta}.fai {out.data}.idx"
    publish.data = "data"
    [steps.use]
    out.text = "o.txt"
    run = "cp {steps.make.data}.idx {out.text}"
    publish.text = "copy")");
  ok("ccsflow run flow.toml");
  EXPECT_EQ(read("flow_results/copy") + read("flow_results/data.idx"), "outside\noutside\n");
}

TEST_F(WorkflowFile, AResultNeverReplacesAnInput) {
  write("data.txt", "precious");
  write(
      "flow.toml",
      "[steps.s]\nin.x = 'data.txt'\nout.o = 'o'\nrun = 'touch {out.o}'\npublish.o = 'data.txt'\n");
  EXPECT_THAT(fails(2, "ccsflow run flow.toml --outdir ."), HasSubstr("is an input"));
  EXPECT_EQ(read("data.txt"), "precious");
}

}  // namespace ccsflow::test
