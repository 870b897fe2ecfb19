#include <algorithm>
#include <random>

#include "lib/genome/intervals.hpp"
#include "lib/hts/bam.hpp"
#include "lib/stats/read_test.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

class Calibrate : public Sandbox {
 protected:
  /// Counts, calls and calibrates, and returns the confident regions.
  Table confident(const std::string& reads, const std::string& reference) const {
    ok(fmt::format(
        "in=(--reads {} --reference {}); ccsflow stage ccsmeth.call_freq ${{in[@]}} --mode count;"
        "ccsflow stage dmr.call --group1 *hp1.bed --group2 *hp2.bed;"
        "ccsflow stage dmr.calibrate ${{in[@]}} --dmr callDMR.txt",
        reads, reference));
    return table("callDMR.confident.bed");
  }

  void write_shuffled(const fs::path& bam, std::mt19937& random) const {
    bio::BamReader reader(bam);
    std::vector<bio::Record> records;
    std::map<std::string, std::int64_t> labels;
    while (bio::Record record = reader.next()) {
      if (const auto tag = bio::integer_tag(*record, "HP")) {
        labels[std::string(bio::name_of(*record))] = *tag;
        records.push_back(std::move(record));
      }
    }
    std::vector<std::int64_t> dealt;
    for (const auto& [name, label] : labels) dealt.push_back(label);
    std::ranges::shuffle(dealt, random);
    for (std::size_t i = 0; auto& [name, label] : labels) label = dealt[i++];
    bio::BamWriter out(path("shuffled.bam"), bio::Header(sam_hdr_dup(reader.header().get())),
                       bio::BamWriter::Purpose::kIntermediate, 1);
    for (const bio::Record& record : records) {
      bio::set_tag(*record, "HP", labels[std::string(bio::name_of(*record))]);
      out.write(*record);
    }
    out.close();
  }
};

TEST(ReadTest, IsStandardOverAllWaysToDealTheLabels) {
  std::mt19937 random(1);
  std::vector<std::vector<bio::PlacedCall>> calls(8);
  for (auto& own : calls) {
    for (auto position = static_cast<std::uint32_t>(random() % 10); position < 20; ++position) {
      own.push_back(
          {position, 0, random() % 2 == 0 ? bio::Outcome::kMethylated : bio::Outcome::kCanonical});
    }
  }
  std::vector<std::uint8_t> labels = {1, 1, 1, 2, 2, 2, 2, 2};
  double sum = 0;
  double squares = 0;
  do {
    std::vector<bio::ReadInRegion> reads;
    for (std::size_t i = 0; i < calls.size(); ++i) reads.push_back({i, labels[i], calls[i]});
    const double z = bio::test_reads(reads).z;
    sum += z;
    squares += z * z;
  } while (std::ranges::next_permutation(labels).found);
  EXPECT_NEAR(sum / 56, 0, 1e-9);
  EXPECT_NEAR(squares / 56, 1, 1e-9);
}

TEST_F(Calibrate, ShuffledLabelsSeldomGiveAConfidentRegion) {
  REQUIRE_DATA();
  std::mt19937 random(1);
  int with_confident = 0;
  std::size_t called = 0;
  const int shuffles = std::max(std::stoi("0" + environment("CCSFLOW_SHUFFLES")), 20);
  for (int shuffle = 0; shuffle < shuffles; ++shuffle) {
    write_shuffled(data("hifi/chr11/reads.bam"), random);
    with_confident += confident("shuffled.bam", "$DATA/hifi/chr11/ref.fa").empty() ? 0 : 1;
    called += table("callDMR.txt").size() - 1;
  }
  fmt::print("{} regions in {} shuffles, of which {} had a confident one\n", called, shuffles,
             with_confident);
  EXPECT_GE(called, 10) << "the paper's method does find regions in them";
  EXPECT_LE(with_confident, shuffles / 10);
  EXPECT_GE(confident("$DATA/hifi/chr11/reads.bam", "$DATA/hifi/chr11/ref.fa").size(), 3);
}

TEST_F(Calibrate, KeepsSnurfWhateverTheThreads) {
  REQUIRE_DATA();
  const Table regions = confident("$DATA/hifi/snurf/reads.bam", "$DATA/hifi/snurf/ref.fa");
  ASSERT_EQ(regions.size(), 1);
  EXPECT_NEAR(std::stoi(regions[0][1]), 17'519, 200);
  EXPECT_NEAR(std::stoi(regions[0][2]), 19'950, 200);
  const std::string again =
      "ccsflow stage dmr.calibrate --dmr callDMR.txt --threads 1 --outdir one --reads ";
  ok(again +
     "$DATA/hifi/snurf/reads.bam --reference $DATA/hifi/snurf/ref.fa; cmp "
     "{.,one}/callDMR.calibrated.tsv");
  EXPECT_THAT(fails(2, again + "$DATA/hifi/chr11/reads.bam --reference $DATA/hifi/chr11/ref.fa"),
              HasSubstr("has no tagged reads in"));
}

TEST_F(Calibrate, KeepsThePlantedRegionsOfASimulatedSample) {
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

TEST_F(Calibrate, TheAutosomalFilterKeepsYeastsTenthChromosome) {
  write("dmr.txt",
        "chr\tstart\tend\tlength\tnCG\tmeanMethy1\tmeanMethy2\tdiff."
        "Methy\tareaStat\nchrX\t1\t200\t200\t20\t0.9\t0.1\t0.8\t99\n");
  for (const auto& [other, kept] : {std::pair("chr9", 0), {"chrIX", 1}}) {
    write("ref.fa", fmt::format(">{}\nACGT\n>chrX\nACGT\n", other));
    ok("ccsflow stage dmr.filter --dmr dmr.txt --reference ref.fa");
    EXPECT_EQ(table("*cf0.2.bed").size(), kept);
  }
}

TEST(IntervalIndex, AgreesWithASearchOfEveryInterval) {
  std::mt19937 random(2);
  const auto draw = [&] {
    const auto start = static_cast<std::int64_t>(random() % 1000);
    return bio::Interval{"chr1", start,
                         start + 1 + static_cast<std::int64_t>(random() % (1 + random() % 80))};
  };
  std::vector<bio::Interval> intervals(25);
  std::ranges::generate(intervals, draw);
  const bio::IntervalIndex index(intervals);
  for (int trial = 0; trial < 500; ++trial) {
    const bio::Interval query = draw();
    std::vector<std::size_t> overlapping;
    std::int64_t least = INT64_MAX;
    for (std::size_t i = 0; i < intervals.size(); ++i) {
      const std::int64_t gap =
          std::max(intervals[i].start - query.end, query.start - intervals[i].end);
      if (gap < 0) overlapping.push_back(i);
      least = std::min(least, std::max<std::int64_t>(gap + 1, 0));
    }
    ASSERT_THAT(index.overlapping("1", query.start, query.end),
                ::testing::UnorderedElementsAreArray(overlapping));
    ASSERT_EQ(index.nearest(query)->distance, least);
  }
}

}  // namespace ccsflow::test
