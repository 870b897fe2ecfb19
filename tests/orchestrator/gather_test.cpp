// What a step that gathers knows about its files, and what it waits for.

#include "graph/notes.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

/// The sample A has two rows. The file of each task of `sample` and of `row` names its sample.
class Gather : public Sandbox {
 protected:
  Gather() {
    write("sheet.csv", "id,group,age,cell\nA,x,7,1\nA,x,7,2\nB,y,,3\nC,x,9,4\n");
    write("base.toml", R"(
      [params]
      skip = { default = "" }
      fail = { default = "" }
      [tables.sheet]
      from = "sheet.csv"
      columns = { id = "name", group = "name", age = { type = "integer", optional = true }, cell = "name" }
      [steps.sample]
      each = "sheet.id"
      when = "sheet.id != params.skip"
      out.text = "o.txt"
      run = "[ {sheet.id} != '{params.fail}' ]; echo {sheet.id} > {out.text}"
      on_error = "ignore"
      [steps.row]
      each = "sheet"
      out.text = "o.txt"
      run = "echo {sheet.id} > {out.text}")");
  }

  void gather(const std::string& keys, const std::string& words) {
    write("flow.toml", fmt::format("include = 'base.toml'\n[steps.all]\n{}\nout.text = 'o.txt'\n"
                                   "run = 'printf %s, {} > {{out.text}}'\npublish.text = 'all'",
                                   keys, words));
  }
  std::string gathered(const std::string& options = "") {
    ok("ccsflow run flow.toml " + options);
    return read("flow_results/all");
  }
};

TEST_F(Gather, AColumnHasOneValueForEachFile) {
  gather("", "$(cat {steps.sample.text}) {sheet.id} {sheet.age}");
  EXPECT_EQ(gathered(), "A,B,C,A,B,C,7,,9,");
  EXPECT_EQ(gathered("--skip A"), "B,C,B,C,,9,");
  EXPECT_EQ(gathered("--fail B"), "A,C,A,C,7,9,");
  gather("", "$(cat {steps.row.text}) {sheet.id}");
  EXPECT_EQ(gathered(), "A,A,B,C,A,A,B,C,");
}

TEST_F(Gather, ColumnsWithNoFilesLineUpWithOneAnother) {
  gather("", "{sheet.id} {sheet.age}");
  EXPECT_EQ(gathered(), "A,A,B,C,7,7,,9,");
}

TEST_F(Gather, LabelsThatCannotLineUpAreRefused) {
  gather("", "{steps.sample.text} {sheet.cell}");
  EXPECT_THAT(fails(2, "ccsflow run flow.toml"), HasSubstr("one of them is for both '1' and '2'"));
  const std::string two = "in = { samples = '{steps.sample.text}', rows = '{steps.row.text}' }";
  gather(two, "{sheet.id}");
  EXPECT_THAT(fails(2, "ccsflow run flow.toml"), HasSubstr("as in {in.NAME.sheet.id}"));
  gather(two, "{in.samples.sheet.id} {in.rows.sheet.cell}");
  EXPECT_EQ(gathered(), "A,B,C,1,2,3,4,");
}

TEST_F(Gather, AFilterKeepsFilesAndLabelsTogether) {
  gather(R"toml(in.x = [{ value = "{steps.sample.text}", where = "any(sheet.group == 'y')" },
                    { value = "{steps.row.text}", where = "sheet.group == 'x' && sheet.cell != '2'" }])toml",
         "$(cat {in.x}) {sheet.id}");
  EXPECT_EQ(gathered(), "B,A,C,B,A,C,");
}

TEST_F(Gather, AFilterMayUseTheGatheringTasksOwnValues) {
  write("flow.toml", R"(
    include = "base.toml"
    tables.wanted.rows = [{ group = "x" }, { group = "y" }, { group = "z" }]
    [steps.group]
    each = "wanted"
    in.rows = { value = "{steps.row.text}", where = "sheet.group == wanted.group" }
    out.text = "o.txt"
    run = "echo $(cat {in.rows}) > {out.text}"
    publish.text = "{wanted.group}")");
  ok("ccsflow run flow.toml");
  EXPECT_EQ(read("flow_results/x") + read("flow_results/y"), "A A C\nB\n");
  EXPECT_FALSE(exists("flow_results/z"));
}

TEST_F(Gather, AfterHoldsBackOnlyTheTasksThatAgreeAndIsNotInTheKey) {
  write("flow.toml", R"(
    include = "base.toml"
    steps.sample.on_error = "continue"
    steps.row = { after = "sample", publish.text = "{sheet.cell}" })");
  EXPECT_THAT(fails(1, "ccsflow run flow.toml --fail A"),
              HasSubstr("Not run: row (A), row (A) #2"));
  EXPECT_FALSE(exists("flow_results/1"));
  EXPECT_EQ(read("flow_results/3"), "B\n");
  EXPECT_THAT(ok("ccsflow plan flow.toml"), HasSubstr("wait    row (A): on sample (A)"));
  ok("ccsflow run flow.toml");
  EXPECT_THAT(ran(), UnorderedElementsAre("sample (A)", "sample (B)", "sample (C)", "row (A)"));
}

TEST_F(Gather, AnIgnoredFailureIsAmongTheNotes) {
  gather("", "{run.notes}");
  EXPECT_EQ(gathered("--fail B"),
            "B: A task of the step sample did not finish, and the results are without it.,");
  EXPECT_THAT(ok("ccsflow plan flow.toml --fail C"), HasSubstr("wait    all: on sample (A)"));
  EXPECT_EQ(gathered(), ",");
}

TEST(StepNotes, AreSaidOnceAndNameTheirTasksOnlyWhereSomeLackThem) {
  StepNotes notes;
  for (const std::string file : {"a", "b", "c", "d", "e"}) {
    Strings said{file + ".bam: kept.", "see /data/run/x.bed"};
    if (file == "b") said.emplace_back("it is empty.");
    notes.add("s, " + file + ".bam", said);
  }
  EXPECT_EQ(notes.notes().at(0).with_subjects(), "s, a.bam; s, b.bam; s, c.bam and 2 more: kept.");
  EXPECT_THAT(notes.lines(), ElementsAre("kept.", "see x.bed", "s, b.bam: it is empty."));
}

}  // namespace ccsflow::test
