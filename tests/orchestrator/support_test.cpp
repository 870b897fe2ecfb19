#include "support/digest.hpp"
#include "support/field.hpp"
#include "support/machine.hpp"
#include "support/process.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

TEST(Units, ReadNextflowsSpellings) {
  for (const char* text : {"12.GB", "12 GB", "12G", "12288 mb", "12884901888"}) {
    EXPECT_EQ(parse_memory(text), 12ULL << 30U) << text;
  }
  EXPECT_EQ(parse_memory("1.5GB"), 3ULL << 29U);
  for (const char* text : {"1h 30m", "90.m", "5400 sec", "01:30:00", "1.5 hours"}) {
    EXPECT_EQ(parse_duration(text), 5'400'000) << text;
  }
  for (const char* text : {"", "GB", "12 XB", "-1G", "1G 2G", "1,5 GB"}) {
    EXPECT_NE(refusal_of([&] { parse_memory(text); }), "") << text;
  }
  EXPECT_THAT(refusal_of([] { parse_duration("90"); }), HasSubstr("'90' is not a duration"));
}

TEST(Units, PrintAsNextflowDoes) {
  EXPECT_THAT((Strings{format_duration(352), format_duration(5300), format_duration(90'000),
                       format_duration(7'200'000)}),
              ElementsAre("352ms", "5.3s", "1m 30s", "2h"));
  EXPECT_THAT((Strings{format_bytes(0), format_bytes(31'247'565), format_bytes(354ULL << 20U)}),
              ElementsAre("0", "29.8 MB", "354 MB"));
}

TEST(Field, GivesEachValueOneSpelling) {
  EXPECT_EQ(canonical_value({.name = "x", .type = "number"}, "0.20", {}), "0.2");
  EXPECT_EQ(canonical_value({.name = "x", .type = "boolean"}, "Yes", {}), "true");
  EXPECT_EQ(canonical_value({.name = "x", .choices = {"hifi"}}, "HiFi", {}), "hifi");
  for (const char* text : {"..", "a/b", "", "a\tb"}) {
    EXPECT_NE(refusal_of([&] { canonical_value({.name = "x", .type = "name"}, text, {}); }), "")
        << text;
  }
}

TEST(Process, PassesArgumentsUnchanged) {
  const Captured result = capture({"printf", "%s|", "a b", "\"q\"", "", "it's"});
  EXPECT_EQ(result.output, "a b|\"q\"||it's|");
  EXPECT_EQ(capture({"sh", "-c", "kill -9 $$"}).status, 137);
}

using Machine = Sandbox;

TEST_F(Machine, IsLimitedByEveryControlGroupAboveIt) {
  write("proc/self/cgroup", "0::/job/step\n");
  write("sys/fs/cgroup/job/memory.max", "1048576\n");
  write("sys/fs/cgroup/job/step/memory.max", "max\n");
  write("sys/fs/cgroup/job/step/cpu.max", "50000 100000\n");
  EXPECT_EQ(available_resources(path()).memory, 1048576);
  EXPECT_EQ(available_resources(path()).cpus, 1);

  write("proc/self/cgroup", "4:memory:/job\n1:cpu,cpuacct:/job\n");
  write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "4096\n");
  EXPECT_EQ(available_resources(path()).memory, 4096);
}

using Digest = Sandbox;

TEST_F(Digest, SeesAnEditThatKeepsSizeAndTime) {
  write("folder/big", std::string(200'000, 'a'));
  const FileState file = hash_file(path("folder/big"));
  const FileState folder = hash_file(path("folder"));
  ok("cp -p folder/big before; printf b | dd of=folder/big conv=notrunc status=none; touch -r "
     "before folder/big");
  EXPECT_NE(refresh(path("folder/big"), file)->digest, file.digest);
  EXPECT_NE(refresh(path("folder"), folder)->digest, folder.digest);
  EXPECT_EQ(hash_file(path("before")).digest, file.digest);
}

}  // namespace ccsflow::test
