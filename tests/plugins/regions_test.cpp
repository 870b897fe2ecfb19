#include <random>

#include "dmr/region_search.hpp"
#include "lib/stats/read_test.hpp"
#include "tests/support/stores.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

using bio::AlleleRegionRow;
using bio::PlacedRead;

class Regions : public Sandbox {
 protected:
  ContigReads real_reads(const std::string& bam, const std::string& options = "") const {
    ok(fmt::format("ccsflow stage pileup.store --reads {} {}", data(bam).string(), options));
    return read_store(path("sample.calls"));
  }
  ContigReads real_reads_of(const std::string& folder, const std::string& bam = "reads.bam") const {
    return real_reads(folder + "/" + bam, "--reference " + data(folder + "/ref.fa").string());
  }

  std::vector<AlleleRegionRow> confident(const ContigReads& contig) const {
    dmr::SearchResult result =
        dmr::search_regions(write_store(path("changed.calls"), {contig}), 1, 1);
    dmr::add_q_values(result.regions, result.chance);
    std::erase_if(result.regions, [](const AlleleRegionRow& region) { return region.q > 0.05; });
    return result.regions;
  }

  void deal_labels(ContigReads& contig) {
    const std::uint64_t salt = random();
    for (PlacedRead& read : contig.reads) {
      read.haplotype = static_cast<std::uint8_t>(1 + std::mt19937_64(read.molecule + salt)() % 2);
      read.phase_set = 1;
    }
  }

  /// In methylated stretches of 8 to 30 CpGs, 70% or all of one haplotype's reads get calls of
  /// unmethylated DNA.
  std::vector<bio::Interval> plant(ContigReads& contig,
                                   const std::vector<std::uint8_t>& unmethylated) {
    std::map<std::uint32_t, std::array<double, 2>> sites;
    for (const PlacedRead& read : contig.reads) {
      for (const bio::PlacedCall& call : read.calls) {
        sites[call.position][0] += call.methylated() ? 1 : 0;
        ++sites[call.position][1];
      }
    }
    const std::vector<std::pair<std::uint32_t, std::array<double, 2>>> list(sites.begin(),
                                                                            sites.end());
    std::vector<bio::Interval> planted;
    for (std::size_t first = random() % 100; first + 30 < list.size(); first += 5) {
      const std::span stretch(&list[first], 8 + random() % 23);
      std::array<double, 2> sum{};
      for (const auto& [position, calls] : stretch) sum = {sum[0] + calls[0], sum[1] + calls[1]};
      if (sum[0] < 0.7 * sum[1]) continue;
      const bio::Interval& where = planted.emplace_back(
          bio::Interval{contig.name, stretch.front().first, stretch.back().first + 1});
      const std::size_t haplotype = 1 + random() % 2;
      const std::size_t tenths = random() % 2 == 0 ? 7 : 10;
      for (PlacedRead& read : contig.reads) {
        if (read.haplotype != haplotype || random() % 10 >= tenths) continue;
        for (bio::PlacedCall& call : read.calls) {
          if (call.position >= where.start && call.position < where.end) {
            set_likelihood(call, unmethylated[random() % unmethylated.size()]);
          }
        }
      }
      first += 150 + random() % 120;
    }
    return planted;
  }

  /// More with CCSFLOW_SHUFFLES, for the benchmarks.
  static int trials(int usual) {
    return std::max(std::stoi("0" + environment("CCSFLOW_SHUFFLES")), usual);
  }

  std::mt19937_64 random{1};
};

TEST(ReadTest, IsStandardOverAllWaysToDealTheLabels) {
  std::mt19937 random(1);
  std::vector<PlacedRead> reads(8);
  for (PlacedRead& read : reads) {
    read.molecule = random();
    for (auto position = static_cast<std::uint32_t>(random() % 10); position < 20; ++position) {
      read.calls.push_back(
          {position, 0, random() % 2 == 0 ? bio::Outcome::kMethylated : bio::Outcome::kCanonical});
    }
  }
  std::vector<std::uint8_t> labels = {1, 1, 1, 2, 2, 2, 2, 2};
  double sum = 0;
  double squares = 0;
  do {
    for (std::size_t i = 0; i < reads.size(); ++i) reads[i].haplotype = labels[i];
    const double z = bio::compare_haplotypes(reads, 0).test.z;
    sum += z;
    squares += z * z;
  } while (std::ranges::next_permutation(labels).found);
  EXPECT_NEAR(sum / 56, 0, 1e-9);
  EXPECT_NEAR(squares / 56, 1, 1e-9);
}

TEST_F(Regions, FindsExactBoundariesAndNothingThatAnSnvCauses) {
  ContigReads contig{"c", 20'000};
  for (std::uint8_t i = 0; i < 30; ++i) {
    PlacedRead& read = contig.reads.emplace_back(
        PlacedRead{i, 0, 20'000, 7, static_cast<std::uint8_t>(1 + i % 2)});
    for (std::uint32_t site = 0; site < 400; ++site) {
      // Haplotype 2 lacks twelve unmethylated CpGs, and its calls at two others are biased.
      const bool destroyed = site >= 100 && site < 112;
      if (destroyed && read.haplotype == 2) continue;
      const bool low = destroyed || (read.haplotype == 2 &&
                                     ((site >= 200 && site < 202) || (site >= 300 && site < 317)));
      set_likelihood(read.calls.emplace_back(bio::PlacedCall{50 * site, 0, {}}),
                     static_cast<int>(low ? random() % 60 : 195 + random() % 60));
    }
  }
  const std::vector<AlleleRegionRow> found = confident(contig);
  ASSERT_EQ(found.size(), 1);
  EXPECT_THAT(
      cells_of(found[0], bio::columns_of(&AlleleRegionRow::start, &AlleleRegionRow::end,
                                         &AlleleRegionRow::cpgs, &AlleleRegionRow::difference,
                                         &AlleleRegionRow::phase_set, &AlleleRegionRow::hp2_reads)),
      ElementsAre("15000", "15801", "17", "1.0000", "7", "15"));
}

TEST(RegionQValues, DoNotHideALoneRegionInALargeGenome) {
  std::vector<AlleleRegionRow> regions(40'000, AlleleRegionRow{.chrom = "c", .statistic = 6});
  regions.back().statistic = 50;
  dmr::add_q_values(regions, {{6, std::int64_t{127} * 40'000}, {30, 3}});
  EXPECT_DOUBLE_EQ(regions[0].q, 1.0 / 128);
  EXPECT_GT(regions[1].q, 0.9);
}

TEST_F(Regions, ShuffledLabelsSeldomGiveARegion) {
  REQUIRE_DATA();
  const std::vector<std::pair<const char*, ContigReads>> samples = {
      {"HiFi", real_reads_of("hifi/chr11")},
      {"nanopore", real_reads("nanopore/r10-chr19/reads.bam", "--refsites_only false")}};
  for (auto [name, contig] : samples) {
    int with_region = 0;
    for (int shuffle = 0; shuffle < trials(100); ++shuffle) {
      deal_labels(contig);
      with_region += confident(contig).empty() ? 0 : 1;
    }
    fmt::print("{}: {} of {} shuffles gave a region\n", name, with_region, trials(100));
    EXPECT_LE(with_region, trials(100) * 8 / 100) << name;
  }
}

TEST_F(Regions, MostPlantedRegionsAreFoundInRealReadsAndFewAreFalse) {
  REQUIRE_DATA();
  std::vector<std::uint8_t> unmethylated;
  for (const PlacedRead& read : real_reads("hifi/chrM/reads.bam").reads) {
    for (const bio::PlacedCall& call : read.calls) unmethylated.push_back(call.likelihood);
  }
  std::array<double, 4> totals{};
  auto& [planted, found, reported, wrong] = totals;
  for (const ContigReads& whole :
       {real_reads_of("hifi/chr11"), real_reads_of("hifi/trio", "HG002.bam"),
        real_reads_of("hifi/trio", "HG004.bam")}) {
    for (int trial = 0; trial < trials(100) / 10; ++trial) {
      ContigReads contig = whole;
      if (trial % 2 == 1) {
        std::erase_if(contig.reads, [&](const PlacedRead&) { return random() % 10 >= 6; });
      }
      deal_labels(contig);
      const std::vector<bio::Interval> truth = plant(contig, unmethylated);
      const bio::IntervalIndex index(truth);
      std::set<std::size_t> hit;
      for (const AlleleRegionRow& region : confident(contig)) {
        const std::vector<std::size_t> overlapping =
            index.overlapping(region.chrom, region.start, region.end);
        hit.insert(overlapping.begin(), overlapping.end());
        ++reported;
        wrong += overlapping.empty() ? 1 : 0;
      }
      planted += static_cast<double>(truth.size());
      found += static_cast<double>(hit.size());
    }
  }
  fmt::print("{} of {} planted regions found; {} of {} reported are false\n", found, planted, wrong,
             reported);
  EXPECT_GE(found, 0.7 * planted);
  EXPECT_LE(wrong, 0.05 * reported);
}

TEST_F(Regions, SnurfIsOneRegionInValidBed) {
  REQUIRE_DATA();
  ok("d=$DATA/hifi/snurf; ccsflow stage dmr.search --reads $d/reads.bam --reference $d/ref.fa;"
     "ccsflow stage dmr.confident --candidates candidates.tsv --chance chance.tsv");
  EXPECT_THAT(read("callDMR.confident.bed"),
              ::testing::StartsWith("#chrom\tstart\tend\tname\tscore\tstrand\tthickStart"));
  const Table rows = table("callDMR.confident.bed | awk 'NR > 1 && $2 < 19950 && $3 > 17519'");
  ASSERT_EQ(rows.size(), 1);
  EXPECT_NEAR(std::stoi(rows[0][1]), 17'519, 250);
  EXPECT_NEAR(std::stoi(rows[0][2]), 19'950, 250);
  EXPECT_EQ(rows[0][3], "hp1_higher");
  EXPECT_NEAR(std::stoi(rows[0][4]), 650, 50);
}

TEST_F(Regions, KeepsThePlantedRegionsOfASimulatedSample) {
  ok("ccsflow stage simulate.sample --length 1000000 --signal calls --seed 5;"
     "printf 'Group_ID,Sample_ID,Type,Path\nG,S,hifi,simulated.bam\n' > sheet.csv;"
     "ccsflow run ccsmethphase --input sheet.csv --genome simulated.fa --cf_mode count --outdir "
     "out");
  const auto planted = bio::read_intervals(path("truth.regions.bed"));
  const auto called =
      bio::read_intervals(path("out/test/diff_methyl/G.S.freq.count.hp_callDMR.confident.bed"));
  const bio::IntervalIndex index(called);
  const auto found = std::ranges::count_if(planted, [&](const bio::Interval& one) {
    return !index.overlapping(one.contig, one.start, one.end).empty();
  });
  ASSERT_EQ(planted.size(), 20);
  EXPECT_GE(found, 19);
  EXPECT_LE(called.size(), 22);
}

}  // namespace ccsflow::test
