#include "support/process.hpp"
#include "tests/support/pipeline.hpp"

namespace ccsflow::test {

using Explain = Pipeline;

TEST_F(Explain, PlanSaysWhatWouldRunAndWhy) {
  EXPECT_THAT(ok("ccsflow plan flow.toml"), HasSubstr("2 to run, 3 waiting on those, 0 cached"));
  EXPECT_FALSE(exists("work") || exists("flow_results"));
  run();
  write("b.txt", "c");
  EXPECT_EQ(ok("ccsflow plan flow.toml"),
            "cached  upper (A)\nrun     upper (B): input sheet.file changed\ncached  stamp (A)\n"
            "wait    stamp (B): on upper (B)\nwait    total: on stamp (B)\n1 to run, 2 waiting on "
            "those, 2 cached\n");
  const Json plan = Json::parse(ok("ccsflow plan flow.toml --json --force stamp"));
  EXPECT_EQ(plan[2]["reason"], "forced");
}

TEST_F(Explain, LogShowsARunWhileItGoesAndASecondRunIsRefused) {
  write("bin/shout", "#!/bin/sh\nsleep 600\n");
  const pid_t first = start("ccsflow run flow.toml");
  ASSERT_TRUE(eventually(
      [&] { return sh("ccsflow log last").output.find("RUNNING") != std::string::npos; }));
  EXPECT_THAT(fails(2, "ccsflow run flow.toml"),
              HasSubstr(fmt::format("is in use by process {} on", first)));
  fails(2, "ccsflow clean -f");
  ::kill(first, SIGKILL);
  wait_for_process(first);
  EXPECT_EQ(Json::parse(ok("ccsflow log --json"))[0]["status"], "ABORTED");
}

TEST_F(Explain, LineageTracesAResultByItsContent) {
  run("--cleanup");
  ok("cp flow_results/total.txt copy");
  const Json tasks = Json::parse(ok("ccsflow lineage copy --json"))["tasks"];
  ASSERT_EQ(tasks.size(), 5);
  EXPECT_EQ(tasks[1]["parameters"]["params.mark"], "!");
  EXPECT_TRUE(tasks[3]["tools"].contains("shout"));
  EXPECT_EQ(tasks[3]["inputs"][0]["path"], path("a.txt").string());
  write("flow_results/total.txt", "edited");
  EXPECT_THAT(fails(2, "ccsflow lineage flow_results/total.txt"),
              HasSubstr("was edited after it was published"));
}

TEST_F(Explain, ATaskRerunsByHandWithoutHarmingTheCache) {
  run();
  const std::string folder = folder_of("stamp (B)");
  ok("sed -i s/echo/'echo again'/ " + folder + "/.command.sh; " + folder + "/.command.run");
  EXPECT_EQ(ok("cat work/attempts/by-hand.*/stamped.txt"), "Bagain !\n");
  EXPECT_THAT(run(), IsEmpty());
}

TEST_F(Explain, TheTraceHasNextflowsColumnsAndRealFigures) {
  // The memory is held for longer than the longest pause between two samples of it.
  write("flow.toml",
        "[steps.busy]\nout.o = 'o'\nrun = '(head -c 50M /dev/zero; sleep 2.5) | sort > {out.o}'\n");
  run("-with-trace my.txt -with-dag dag.dot");
  const Table trace = table("flow_results/pipeline_info/execution_trace_*.txt");
  EXPECT_EQ(trace, table("my.txt"));
  EXPECT_EQ(fmt::to_string(fmt::join(trace[0], " ")),
            "task_id hash native_id name status exit submit duration realtime %cpu peak_rss "
            "peak_vmem rchar wchar");
  EXPECT_THAT(trace[1][1], ::testing::MatchesRegex("[0-9a-f]{2}/[0-9a-f]{6}"));
  EXPECT_GT(std::stod(trace[1][9]), 0);
  for (const std::size_t column : {10U, 11U, 12U, 13U}) {
    EXPECT_GE(parse_memory(trace[1][column]), 50U << 20U) << trace[0][column];
  }
  EXPECT_THAT(read("dag.dot"), HasSubstr("\"busy\";"));
}

TEST_F(Explain, TheCrateDescribesTheRun) {
  run();
  std::map<std::string, Json> entities;
  const Json crate =
      Json::parse(ok("cat flow_results/pipeline_info/ro_crate_*/ro-crate-metadata.json"));
  for (const Json& entity : crate["@graph"]) entities[entity["@id"]] = entity;
  const Json& action = entities.at(entities.at("./")["mentions"]["@id"]);
  EXPECT_EQ(action["instrument"], entities.at("./")["mainEntity"]);
  EXPECT_EQ(action["result"][0]["@id"], "file://" + path("flow_results/total.txt").string());
  for (const Json& used : action["object"]) EXPECT_TRUE(entities.contains(used["@id"])) << used;
  EXPECT_EQ(action["object"].size(), 3);
  ok("cmp flow.toml flow_results/pipeline_info/ro_crate_*/flow.toml");
}

TEST_F(Explain, TheCrateHasEveryWorkflowFileAndAUrlForEachProgram) {
  write("own/main.toml", "include = 'parts/only_includes.toml'");
  write("own/parts/only_includes.toml", "include = '../../flow.toml'");
  write("site.toml", "tools.shout.url = 'https://example.org/shout'");
  ok("ccsflow run own/main.toml -c site.toml; mv main_results/pipeline_info/ro_crate_* crate");
  Strings sources;
  Strings urls;
  const Json crate = Json::parse(read("crate/ro-crate-metadata.json"));
  for (const Json& entity : crate["@graph"]) {
    const Json& type = entity["@type"];
    if (type.is_array() && type[1] == "SoftwareSourceCode") {
      sources.push_back(read("crate/" + entity["@id"].get<std::string>()));
    }
    if (type == "SoftwareApplication" || type == "ComputerLanguage") urls.push_back(entity["url"]);
  }
  EXPECT_THAT(sources,
              UnorderedElementsAre(read("own/main.toml"), read("flow.toml"), read("site.toml"),
                                   read("own/parts/only_includes.toml")));
  EXPECT_TRUE(exists("crate/parts/only_includes.toml"));
  EXPECT_THAT(urls, ElementsAre("https://example.org/shout", ::testing::StartsWith("file:///")));
}

TEST_F(Explain, PagesOpenInABrowserAndKeepTextAsText) {
  REQUIRE_COMMAND("command -v chromium");
  write("sheet.tsv", "id\tfile\n<img src=x onerror=\"document.body.remove()\">\tb.txt\n");
  run("--mark '</pre><script>document.body.remove()</script>'");
  for (const char* page : {"report", "timeline"}) {
    const std::string dom =
        ok(fmt::format("chromium --headless --no-sandbox --disable-gpu "
                       "--disable-background-networking --user-data-dir=browser "
                       "--dump-dom flow_results/pipeline_info/execution_{}_*.html 2> /dev/null",
                       page));
    EXPECT_THAT(dom, HasSubstr("upper (&lt;img src=x"));
    EXPECT_THAT(dom, Not(HasSubstr("http")));
  }
}

TEST_F(Explain, ATerminalGetsALiveSummaryAndAFileGetsPlainLines) {
  set("SCREEN", path("screen"));
  write("bin/shout",
        "#!/bin/sh\nuntil grep -q 'tasks finished' \"$SCREEN\"; do sleep 0.05; done; cat\n");
  EXPECT_THAT(ok("TERM=xterm script -qfec 'ccsflow run flow.toml' screen"),
              HasSubstr("\x1b[?7l0 of 5 tasks finished"));
  run("--force total");
  EXPECT_THAT(output, ::testing::AllOf(HasSubstr("done     total"), Not(HasSubstr("\x1b"))));
}

TEST_F(Explain, TheShellCompletesCommandsOptionsAndChoices) {
  const auto complete = [&](const std::string& words) {
    return ok("source <(ccsflow completion); COMP_WORDS=(ccsflow " + words +
              "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _ccsflow; echo ${COMPREPLY[@]}");
  };
  EXPECT_EQ(complete("l"), "log lineage\n");
  EXPECT_EQ(complete("run flow.toml --mar"), "--mark\n");
  EXPECT_EQ(complete("run ccsmethphase --cf_mode ''"), "aggregate count\n");
  EXPECT_EQ(complete("stage dmr.f"), "dmr.filter\n");
}

}  // namespace ccsflow::test
