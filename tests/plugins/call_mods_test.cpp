#include "tests/support/reads.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

class CallMods : public Sandbox {
 protected:
  void SetUp() override { REQUIRE_DATA(); }

  static std::string command(const std::string& bam, const std::string& model,
                             const std::string& options = "") {
    return fmt::format("ccsflow stage ccsmeth.call_mods --reads {} --model $DATA/models/{}.ckpt {}",
                       bam, model, options);
  }

  Calls expected(const std::string& file) const {
    Calls calls;
    for (const Strings& row : table("$DATA/hifi/" + file + " | tail -n +2")) {
      calls[{row[0], std::stoi(row[1])}] = std::stoi(row[2]);
    }
    return calls;
  }

  /// The calls that the stage made, without those that it left in reads that it could not call.
  Calls made() const {
    Calls calls;
    for (const bio::Record& read : read_all(path("modbam.bam"))) {
      if (bio::integer_tag(*read, "MN")) calls.merge(calls_by_htslib(*read));
    }
    return calls;
  }

  void expect_within_one(const Calls& wanted) const {
    const Calls calls = made();
    ASSERT_EQ(calls.size(), wanted.size());
    for (const auto& [site, likelihood] : wanted) {
      ASSERT_NEAR(calls.at(site), likelihood, 1) << site.first << " " << site.second;
    }
  }
};

TEST_F(CallMods, ExactMatchesCcsmethInTheV3Layout) {
  const std::string output =
      ok(command("$DATA/hifi/kinetics/reads.bam", "standin-v3", "--precision exact"));
  expect_within_one(expected("kinetics/standin-v3.tsv.gz"));
  EXPECT_THAT(output, HasSubstr("skipped: with one strand's kinetics: 2"));
}

TEST_F(CallMods, ExactMatchesCcsmethInTheV2LayoutOnBothBackends) {
  for (const std::string backend : {"native", "libtorch"}) {
    ok(command("$DATA/hifi/fiberseq/all.bam", "random-v2-small",
               "--precision exact --backend " + backend));
    expect_within_one(expected("fiberseq/all.random-v2-small.tsv.gz"));
  }
}

TEST_F(CallMods, Int8AgreesWithExactAndSaysSoInTheHeader) {
  ok(command("$DATA/hifi/kinetics/reads.bam", "standin-v3", "--precision int8"));
  const Calls calls = made();
  double same = 0;
  double difference = 0;
  for (const auto& [site, likelihood] : expected("kinetics/standin-v3.tsv.gz")) {
    same += (calls.at(site) >= 128) == (likelihood >= 128) ? 1 : 0;
    difference += std::abs(calls.at(site) - likelihood) / 256.0;
  }
  EXPECT_GE(same / static_cast<double>(calls.size()), 0.99);
  EXPECT_LE(difference / static_cast<double>(calls.size()), 0.01);
  EXPECT_THAT(ok("samtools view -H modbam.bam"),
              ::testing::ContainsRegex("path: int8; against exact: [0-9.]+% same calls"));
}

TEST_F(CallMods, TheCallsAreTheSameForAnyThreadCountOrSplit) {
  const std::string bam = "$DATA/hifi/fiberseq/m6a-only.bam";
  ok(command(bam, "random-v2-small", "--threads 1 --outdir one") + "; " +
     command(bam, "random-v2-small", "--threads 3 --outdir three"));
  ok("cmp one/modbam.bam three/modbam.bam; ccsflow stage reads.split --reads " + bam +
     " --megabytes 0.6");
  const Table batches = table("batches.tsv | tail -n +2");
  EXPECT_EQ(batches.size(), 5);
  for (const Strings& batch : batches) {
    ok(command(bam, "random-v2-small", "--batch " + batch[1]) +
       "; samtools view modbam.bam >> joined.sam");
  }
  ok("samtools view one/modbam.bam | cmp - joined.sam");
}

TEST_F(CallMods, SixMethyladenineSurvivesAndKineticsGo) {
  for (const std::string name : {"m6a-only", "revio"}) {
    ok(command("$DATA/hifi/fiberseq/" + name + ".bam", "random-v2-small"));
    const Calls adenines = calls_by_htslib(data("hifi/fiberseq/" + name + ".bam"), 'a');
    EXPECT_GT(adenines.size(), 1000);
    EXPECT_TRUE(calls_by_htslib(path("modbam.bam"), 'a') == adenines);
    EXPECT_THAT(ok("ccsflow stage ccsmeth.inspect --reads modbam.bam"),
                HasSubstr("keeping its 5mC calls"));
    EXPECT_EQ(ok("samtools view modbam.bam | grep -c fi:B || true"), "0\n");
  }
}

TEST_F(CallMods, KineticsAsFramesGiveTheSameCalls) {
  ok(R"(samtools view -h $DATA/hifi/kinetics/reads.bam | awk '/^@/ || ++n <= 3' > codes.sam
        awk -F '\t' '{ for (i = 1; i <= NF; i++) {
          n = $i ~ /^[fr][ip]:B:C/ ? split($i, v, ",") : 0; printf "%s", n ? substr($i, 1, 5) "S" : $i
          for (j = 2; j <= n; j++) { s = 2 ^ int(v[j] / 64); printf ",%d", 64 * (s - 1) + v[j] % 64 * s }
          printf(i < NF ? "\t" : "\n") } }' codes.sam > frames.sam; grep -q ri:B:S frames.sam)");
  ok(command("codes.sam", "random-v2-small"));
  const Calls from_codes = made();
  ok(command("frames.sam", "random-v2-small"));
  EXPECT_GT(from_codes.size(), 100);
  EXPECT_TRUE(made() == from_codes);
}

TEST_F(CallMods, UnusableInputIsRefused) {
  const std::string bam = "$DATA/hifi/kinetics/reads.bam";
  EXPECT_THAT(fails(2, command("$DATA/hifi/odd/no-kinetics.bam", "random-v2-small")),
              HasSubstr("no read has usable kinetics (6 without kinetics)"));
  EXPECT_THAT(fails(2, command("$DATA/hifi/odd/one-strand-kinetics.bam", "random-v2-small")),
              HasSubstr("1 with one strand's kinetics"));
  ok("head -c 900000 " + bam + " > short.bam; (cat short.bam; tail -c 28 " + bam +
     ") > spliced.bam");
  EXPECT_THAT(fails(2, command("short.bam", "random-v2-small")),
              HasSubstr("short.bam: it is truncated"));
  EXPECT_THAT(fails(2, command("spliced.bam", "random-v2-small")),
              HasSubstr("spliced.bam: it is corrupt or truncated"));
  set("CUDA_VISIBLE_DEVICES", "");
  EXPECT_THAT(fails(2, command(bam, "random-v2-small", "--gpu")), HasSubstr("no CUDA device"));
  EXPECT_FALSE(exists("modbam.bam"));
}

TEST_F(CallMods, TheRouteFollowsTheReadsAndTheInstrument) {
  const auto inspect = [](const std::string& bam, const std::string& options = "") {
    return "ccsflow stage ccsmeth.inspect --reads $DATA/hifi/" + bam + ".bam " + options;
  };
  EXPECT_THAT(ok(inspect("fiberseq/all")), HasSubstr("route: call"));
  EXPECT_THAT(ok(inspect("fiberseq/all", "--call_mods false")), HasSubstr("route: keep"));
  EXPECT_THAT(ok(inspect("snurf/reads")),
              HasSubstr("keeping its 5mC calls, since it has no kinetics"));
  EXPECT_THAT(ok(inspect("kinetics/reads")),
              HasSubstr("keeping its 5mC calls, since the model was trained for the Sequel II, and "
                        "the instrument is Revio"));
  EXPECT_THAT(ok(inspect("kinetics/reads", "--call_mods true")), HasSubstr("route: call"));
  EXPECT_THAT(ok(inspect("kinetics/reads", "--model $DATA/models/standin-v3.ckpt")),
              HasSubstr("route: call"));
  EXPECT_THAT(fails(2, inspect("snurf/reads", "--call_mods true")), HasSubstr("needs kinetics"));
  EXPECT_THAT(fails(2, inspect("odd/subreads")),
              HasSubstr("its type is given as hifi, but it holds subreads"));
}

}  // namespace ccsflow::test
