// The statistics of outliers and group comparisons, on simulated people. CCSFLOW_COHORTS sets how
// many cohorts a test draws.

#include "cohort/design.hpp"
#include "lib/tables/cohort_tables.hpp"
#include "tests/support/cohorts.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

class Cohorts : public Sandbox {
 protected:
  using People = std::vector<Population::Person>;

  Cohorts() {
    population.write_fasta(path("genome.fa"));
    ok("ccsflow stage cohort.tiles --reference genome.fa");
  }

  static unsigned cohorts(unsigned usual) {
    const std::string wanted = environment("CCSFLOW_COHORTS");
    return wanted.empty() ? usual : static_cast<unsigned>(std::stoul(wanted));
  }

  /// Of the first five one is female, and of the next five one is male.
  static People people_of(unsigned cohort, unsigned count = 10) {
    People people;
    for (unsigned i = 0; i < count; ++i) {
      people.push_back({.seed = 1000 * cohort + i, .female = (i % 10 < 5) == (i % 5 == 0)});
    }
    return people;
  }

  /// Writes s0/sample.profile and so on, and returns the options that give the tiles and the sexes.
  std::string profile(const People& people) {
    std::string sexes;
    std::string script;
    for (std::size_t i = 0; i < people.size(); ++i) {
      population.write_store(path(fmt::format("{}.calls", i)), people[i]);
      script += fmt::format(
          "ccsflow stage cohort.profile --calls {0}.calls --tiles genome.tiles --sample s{0} "
          "--outdir s{0}\n",
          i);
      sexes += fmt::format("s{}\t{}\n", i, people[i].female ? "female" : "male");
    }
    ok(script);
    return " --tiles genome.tiles --sexes '" + sexes + "' ";
  }

  std::vector<bio::GroupRegionRow> compare(const People& people, std::size_t first_group = 5,
                                           const std::string& options = "") {
    std::string command = "ccsflow stage cohort.compare" + profile(people) + options;
    for (std::size_t i = 0; i < people.size(); ++i) {
      command += fmt::format(" --group{} s{}/sample.profile", i < first_group ? 1 : 2, i);
    }
    output = ok(command);
    return bio::read_table<bio::GroupRegionRow>(path("confident.bed"));
  }

  std::vector<bio::OutlierRow> outliers(const People& people, const std::string& options = "") {
    std::string command = "ccsflow stage cohort.outliers" + profile(people) + options;
    for (std::size_t i = 0; i < people.size(); ++i) {
      command += fmt::format(" --profiles s{}/sample.profile", i);
    }
    ok(command);
    return bio::read_table<bio::OutlierRow>(path("outliers.tsv"));
  }

  template <typename Row>
  std::optional<std::size_t> island_of(const Row& row) const {
    const auto found = index.overlapping(row.chrom, row.start, row.end);
    return found.empty() ? std::nullopt : std::optional(found[0]);
  }

  /// "SAMPLE ISLAND CHANGE HAPLOTYPE" for each.
  Strings summaries(const std::vector<bio::OutlierRow>& rows) const {
    Strings lines;
    for (const bio::OutlierRow& row : rows) {
      lines.push_back(fmt::format("{} {} {} {}", row.sample, island_of(row).value_or(999),
                                  row.change, row.haplotype));
    }
    return lines;
  }

  const Population population;
  const bio::IntervalIndex index{population.islands};
  std::string output;
};

TEST_F(Cohorts, FiveAgainstFiveFindDifferencesOfThreeTenths) {
  constexpr std::size_t kIslandOnX = 63;
  // Unmethylated islands, half methylated ones, and one on X.
  const std::set<std::size_t> planted = {2, 4, 13, 17, 25, 32, 38, 46, 59, kIslandOnX};
  for (const double coherence : {0.3, 0.9}) {
    std::size_t found = 0;
    std::size_t on_x = 0;
    std::size_t others = 0;
    const unsigned count = cohorts(2);
    for (unsigned cohort = 1; cohort <= count; ++cohort) {
      People people = people_of(cohort);
      for (std::size_t i = 0; i < people.size(); ++i) {
        people[i].coherence = coherence;
        for (const std::size_t island : i < 5 ? planted : std::set<std::size_t>()) {
          people[i].changes[island] = {0.3, 0.3};
        }
      }
      std::set<std::size_t> islands;
      for (const bio::GroupRegionRow& row : compare(people)) {
        const std::size_t island = island_of(row).value_or(999);
        if (planted.contains(island) && row.difference > 0) {
          islands.insert(island);
        } else {
          ++others;
        }
      }
      on_x += islands.erase(kIslandOnX);
      found += islands.size();
    }
    const std::size_t autosomal = count * (planted.size() - 1);
    fmt::print(
        "measured: coherence {}: {} of {} autosomal differences, {} of {} on X, and {} other "
        "regions\n",
        coherence, found, autosomal, on_x, count, others);
    EXPECT_GE(100 * found, autosomal * (coherence < 0.5 ? 90 : 70));
    EXPECT_LE(others, 1 + found / 20);
  }
}

TEST_F(Cohorts, UnbalancedSexesAndSingleOutliersMakeNoDifference) {
  const unsigned count = cohorts(20);
  unsigned with_regions = 0;
  for (unsigned cohort = 1; cohort <= count; ++cohort) {
    People people = people_of(100 + cohort);
    for (std::size_t i = 0; i < people.size(); ++i) people[i].changes[3 + 6 * i] = {0.8, 0.8};
    with_regions += compare(people).empty() ? 0 : 1;
  }
  fmt::print("measured: {} of {} cohorts with no difference give a region\n", with_regions, count);
  EXPECT_LE(with_regions, count / 10);
}

TEST_F(Cohorts, OneOutlierInASmallGroupIsNoDifference) {
  People people = people_of(1, 40);
  people[0].changes = {{4, {0.9, 0.9}}, {15, {0.5, 0.5}}};
  people[1].changes = {{15, {0.5, 0.5}}};
  const auto rows = compare(people, 2);
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(island_of(rows[0]), 15);
  EXPECT_NEAR(rows[0].difference, 0.43, 0.1);
  EXPECT_NEAR(rows[0].start, population.islands[15].start, 1000);
  EXPECT_NEAR(rows[0].end, population.islands[15].end, 1000);
}

TEST_F(Cohorts, ACovariateExplainsItsOwnDifference) {
  People people = people_of(2, 24);
  std::string names = "sample";
  std::string batches = "batch";
  for (std::size_t i = 0; i < people.size(); ++i) {
    const bool late = (i < 12) != (i % 12 == 0);
    if (late) people[i].changes[4] = {0.6, 0.6};
    if (i < 12) people[i].changes[15] = {0.6, 0.6};
    names += fmt::format("\ts{}", i);
    batches += late ? "\tlate" : "\tearly";
  }
  EXPECT_EQ(compare(people, 12).size(), 2);
  const auto rows = compare(people, 12, "--design '" + names + "\n" + batches + "'");
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(island_of(rows[0]), 15);
}

TEST_F(Cohorts, GroupsOfOppositeSexAreNotComparedOnX) {
  People people = people_of(3);
  for (std::size_t i = 0; i < people.size(); ++i) people[i].female = i < 5;
  EXPECT_THAT(compare(people), IsEmpty());
  EXPECT_THAT(output, HasSubstr("X was not compared"));
}

TEST(CohortDesign, RefusesWhatCannotBeToldApart) {
  const auto refusal = [](const std::vector<cohort::Covariate>& covariates) {
    return refusal_of([&] { cohort::design_columns({1, 1, 1, 1, 0, 0, 0, 0}, covariates); });
  };
  EXPECT_EQ(refusal({{"age", {"30", "41", "35", "62", "33", "47", "58", "29"}}}), "");
  EXPECT_THAT(refusal({{"batch", {"1", "1", "3", "3", "2", "2", "4", "4"}}}),
              HasSubstr("wholly confounded with batch"));
  EXPECT_THAT(refusal({{"a", {"x", "x", "y", "y", "y", "y", "y", "y"}},
                       {"b", {"y", "y", "x", "x", "y", "y", "y", "y"}}}),
              HasSubstr("wholly confounded with a and b together"));
  EXPECT_THAT(refusal({{"age", {"30", "41,5", "35", "62", "33", "47", "58", "29"}}}),
              HasSubstr("age holds numbers, but also '41,5'"));
  EXPECT_THAT(refusal_of([] {
                cohort::design_columns({1, 0, 0}, {});
              }),
              HasSubstr("the groups have 1 and 2 samples"));
}

TEST_F(Cohorts, OutliersAreFoundOverallAndOnOneHaplotype) {
  People people = people_of(4);
  people[0].changes = {{4, {0, 0.85}}};
  people[1].changes = {{4, {0.85, 0}}, {20, {0.85, 0}}};
  people[2].changes = {{15, {0.7, 0.7}}};
  people[3].changes = {{63, {0.8, 0}}};
  people[5].changes = {{36, {0, 0.85}}};
  people[5].phased = false;
  people[6].depth = 5;
  people[7].error_rate = 0.2;
  EXPECT_THAT(summaries(outliers(people)),
              UnorderedElementsAre("s0 4 gain 2", "s1 4 gain 1", "s1 20 gain one",
                                   "s2 15 gain both", "s3 63 gain .", "s5 36 gain ."));
}

TEST_F(Cohorts, OutliersAreSeldomMissedOrInvented) {
  for (const unsigned size : {3, 4, 6, 12}) {
    const unsigned count = cohorts(2);
    unsigned found = 0;
    unsigned others = 0;
    for (unsigned cohort = 1; cohort <= count; ++cohort) {
      People people = people_of(200 + cohort, size);
      for (std::size_t i = 0; i < size; ++i) {
        people[i].depth = 10 + 10 * static_cast<double>((i + 1) % 3);
      }
      people[0].changes = {{4, {0, 0.85}}, {15, {0.85, 0}}, {20, {0, -0.85}}};
      std::set<std::size_t> islands;
      for (const bio::OutlierRow& row : outliers(people)) {
        const std::size_t island = island_of(row).value_or(999);
        if (row.sample == "s0" && people[0].changes.contains(island)) {
          islands.insert(island);
        } else {
          ++others;
        }
      }
      found += islands.size();
    }
    fmt::print("measured: {} samples: {} of {} epimutations, and {} other outliers in {} samples\n",
               size, found, 3 * count, others, size * count);
    EXPECT_GE(found, count * (size < 4 ? 1 : 2));
    // With so few, a person in a variable island may stand as far apart as an epimutation.
    EXPECT_LE(others, size < 6 ? count : 1 + size * count / 20);
  }
}

TEST_F(Cohorts, APatientIsHeldAgainstASavedBackground) {
  outliers(people_of(5));
  ok("mv background.bin saved.bin");
  const People patient{{.seed = 1, .error_rate = 0.2, .changes = {{15, {0, 0.85}}}}};
  const auto rows = outliers(patient, "--background saved.bin");
  ASSERT_THAT(summaries(rows), ElementsAre("s0 15 gain 2"));
  EXPECT_EQ(rows[0].others, 10);
  // What the first release with backgrounds saved of such a cohort.
  EXPECT_THAT(summaries(outliers(patient, "--background $SOURCE/tests/plugins/background.v1.bin")),
              ElementsAre("s0 15 gain 2"));

  const std::string command =
      "ccsflow stage cohort.outliers --profiles s0/sample.profile --tiles genome.tiles "
      "--background ";
  ok("head -c 2000 saved.bin > cut.bin; cp saved.bin new.bin; cp saved.bin bad.bin;"
     "printf '\\2' | dd of=new.bin bs=1 seek=19 conv=notrunc; printf xx | dd of=bad.bin bs=1 "
     "seek=900 conv=notrunc");
  EXPECT_THAT(fails(2, command + "cut.bin"), HasSubstr("cut.bin: this background is damaged"));
  EXPECT_THAT(fails(2, command + "bad.bin"), HasSubstr("bad.bin: this background is damaged"));
  EXPECT_THAT(fails(2, command + "new.bin"), HasSubstr("a background of version 2"));
  EXPECT_THAT(fails(2, command + "genome.fa"), HasSubstr("it is not a background"));
  EXPECT_THAT(
      fails(
          2,
          "sed '2s/CG/TG/' genome.fa > masked.fa; ccsflow stage cohort.tiles --reference masked.fa;"
          "ccsflow stage cohort.profile --calls 0.calls --tiles genome.tiles --sample s0 --outdir "
          "s0;" +
              command + "saved.bin"),
      HasSubstr("made on a genome with other CpGs"));
}

}  // namespace ccsflow::test
