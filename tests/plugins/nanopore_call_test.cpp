#include "tests/support/reads.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

class NanoporeCall : public Sandbox {
 protected:
  static constexpr const char* kCalls = "methylation_calls.tsv";

  void SetUp() override {
    REQUIRE_DATA();
    ok("for set in r94 r9-msssi r9-unmeth; do ln -s $DATA/nanopore/ecoli-$set $set; done;"
       "gzip -dc $DATA/nanopore/ecoli-ref/*.fa.gz > ref.fa; samtools faidx ref.fa");
  }

  static std::string call(const std::string& signal, const std::string& reads,
                          const std::string& options = "") {
    return fmt::format("ccsflow stage nanopore.call --signal {} --reads {} --reference ref.fa {}",
                       signal, reads, options);
  }
  static std::string call_set(const std::string& set, const std::string& options = "") {
    return call(set + "/reads.blow5", set + "/reads.bam", options);
  }

  /// Log-likelihood ratios by all the columns that hold no likelihood.
  std::multimap<Strings, double> ratios(const std::string& tsv) const {
    std::multimap<Strings, double> result;
    for (Strings row : table(tsv + " | tail -n +2")) {
      const double ratio = std::stod(row[5]);
      row.erase(row.begin() + 5, row.begin() + 8);
      result.emplace(row, ratio);
    }
    return result;
  }

  /// Expects the same rows in both, and gives the correlation of their ratios.
  double correlation(const std::string& one, const std::string& other) const {
    const auto first = ratios(one);
    const auto second = ratios(other);
    const auto key = [](const auto& entry) -> const Strings& { return entry.first; };
    if (!std::ranges::equal(first, second, {}, key, key)) return -1;
    double x = 0, y = 0, xx = 0, xy = 0, yy = 0;
    for (auto a = first.begin(), b = second.begin(); a != first.end(); ++a, ++b) {
      x += a->second;
      y += b->second;
      xx += a->second * a->second;
      xy += a->second * b->second;
      yy += b->second * b->second;
    }
    const auto n = static_cast<double>(first.size());
    return (n * xy - x * y) / std::sqrt((n * xx - x * x) * (n * yy - y * y));
  }
};

TEST_F(NanoporeCall, GivesNanopolishsRowsAndRatios) {
  for (const std::string set : {"r94", "r9-msssi", "r9-unmeth"}) {
    ok(call_set(set, "--hard_clips nanopolish"));
    EXPECT_GE(correlation(kCalls, set + "/nanopolish-0.14.0.tsv.gz"), 0.999) << set;
    EXPECT_EQ(table(kCalls)[0], table(set + "/nanopolish-0.14.0.tsv.gz")[0]);
  }
}

TEST_F(NanoporeCall, SeparatesTheControlsInTheTableAndInTheTags) {
  ok(call_set("r9-msssi", "--outdir yes") + ";" + call_set("r9-unmeth", "--outdir no"));
  std::vector<double> negatives;
  for (const auto& [key, ratio] : ratios("no/*.tsv")) negatives.push_back(ratio);
  std::ranges::sort(negatives);
  const auto positives = ratios("yes/*.tsv");
  double wins = 0;
  for (const auto& [key, ratio] : positives) {
    wins += static_cast<double>(std::ranges::lower_bound(negatives, ratio) - negatives.begin());
  }
  EXPECT_GE(wins / static_cast<double>(positives.size() * negatives.size()), 0.955);

  for (const auto& [folder, level] : {std::pair{"yes", 0.9}, {"no", 0.05}}) {
    const Calls calls = calls_by_htslib(path(folder) / "modbam.bam");
    const auto high =
        std::ranges::count_if(calls, [](const auto& one) { return one.second > 127; });
    EXPECT_NEAR(static_cast<double>(high) / static_cast<double>(calls.size()), level, 0.07);
    EXPECT_GT(calls.size(), 2500);
  }
}

TEST_F(NanoporeCall, AHardClippedRecordIsCalledAsASoftClippedOneIs) {
  ok("for clips in '' -Y; do minimap2 -ax map-ont $clips ref.fa <(grep -A1 -E "
     "'^>(cdf5b34b|67ee25a0)' r94/reads.fasta) 2> /dev/null | samtools sort -o clips$clips.bam; "
     "done");
  ok(call("r94/reads.blow5", "clips.bam", "--outdir hard") + ";" +
     call("r94/reads.blow5", "clips-Y.bam", "--outdir soft"));
  EXPECT_EQ(ok("samtools view hard/modbam.bam | awk '$6 ~ /H/ && /ML:B:C,/' | wc -l"), "2\n");
  EXPECT_EQ(read("hard/methylation_calls.tsv"), read("soft/methylation_calls.tsv"));
  ok("samtools view -f 2048 -o orphans.bam clips.bam");
  EXPECT_THAT(fails(2, call("r94/reads.blow5", "orphans.bam")), HasSubstr("2 hard-clipped"));
}

TEST_F(NanoporeCall, BatchesThreadsAndFurtherSignalFilesChangeNothing) {
  ok(call_set("r94", "--threads 1 --outdir one") + ";" + call_set("r94", "--threads 3"));
  ok("cmp one/methylation_calls.tsv methylation_calls.tsv; cmp one/modbam.bam modbam.bam");
  EXPECT_EQ(read("skipped.txt"), "nanopore.call\tsecondary, duplicate or without bases\t2\n");
  EXPECT_EQ(read_all(path("modbam.bam")).size(), 119);

  const std::string both = "r9-unmeth --signal r94/reads.blow5";
  ok("ccsflow stage reads.split --reads r94/reads.bam --megabytes 0.08;"
     "ccsflow stage nanopore.index --reads r94/reads.bam --signal " +
     both);
  const Table batches = table("batches.tsv | tail -n +2");
  ASSERT_EQ(batches.size(), 3);
  for (const Strings& batch : batches) {
    ok(call(both, "r94/reads.bam", "--index signal.index --batch " + batch[1]) +
       "; tail -n +2 methylation_calls.tsv >> joined");
  }
  ok("tail -n +2 one/methylation_calls.tsv | cmp - joined");
  EXPECT_THAT(fails(2, call_set("r94", "--index signal.index")), HasSubstr("index of this signal"));
}

TEST_F(NanoporeCall, RefusesAnotherChemistry) {
  ok("LC_ALL=C sed 's/FLO_MIN104/FLO-MIN114/' r9-unmeth/reads.blow5 > r10.blow5");
  EXPECT_THAT(fails(2, call("r10.blow5", "r9-unmeth/reads.bam")),
              HasSubstr("r10.blow5: its chemistry, R10, does not match"));
  EXPECT_THAT(fails(2, call_set("r9-unmeth", "--table $DATA/assets/r9_250bps.cpg*")),
              HasSubstr("give base_table as well"));

  // A pore that senses its k-mers the other way round, with nothing in the header to say so.
  ok("table=$DATA/assets/r9.4_450bps.cpg.6mer.template.model; paste <(grep -v '#' $table | cut -f1 "
     "| rev) <(grep -v '#' $table | cut -f2-) > other.model; ccsflow stage nanopore.simulate "
     "--reads r9-unmeth/reads.bam --table other.model --methylation none");
  EXPECT_THAT(fails(2, call("simulated.blow5", "basecalls.bam")),
              HasSubstr("only 0 of 13 reads fit"));
  EXPECT_FALSE(exists(kCalls));
}

TEST_F(NanoporeCall, RefusesFilesThatDoNotBelongTogether) {
  EXPECT_THAT(fails(2, call("r94/reads.blow5", "r9-unmeth/reads.bam")),
              HasSubstr("13 without signal"));
  ok("samtools import -o unaligned.bam r9-unmeth/reads.fastq");
  EXPECT_THAT(fails(2, call("r9-unmeth", "unaligned.bam")), HasSubstr("it is not aligned"));
  ok("sed -i '$d' ref.fa; samtools faidx ref.fa");
  EXPECT_THAT(fails(2, call_set("r9-unmeth")), HasSubstr("aligned to another reference"));
}

TEST_F(NanoporeCall, TheTableDecidesKAndTheMotif) {
  // 5-mers for 6mA in GATC, in which an M raises the current.
  std::string five = "#alphabet\tdam\n";
  for (const Strings& row :
       table("$DATA/assets/r9.4_450bps.cpg.6mer.template.model | grep 'A\t'")) {
    five += row[0].substr(0, 5) + "\n";
  }
  write("kmers", five);
  ok(R"(awk 'NR == FNR { level[$1] = $2; next } /^#/ { print; next }
      { plain = $1; marks = gsub(/M/, "A", plain); print $1, level[plain "A"] + 5 * marks, 1.5 }' \
      $DATA/assets/r9.4_450bps.nucleotide* kmers > dam.model)");
  for (const auto& [state, sign] : {std::pair{"all", 1}, {"none", -1}}) {
    ok(fmt::format(
        "ccsflow stage nanopore.simulate --reads r9-unmeth/reads.bam --table dam.model "
        "--error_rate 0 --methylation {}; {}",
        state,
        call("simulated.blow5", "basecalls.bam", "--table dam.model --base_table dam.model")));
    double sum = 0;
    for (const auto& [key, ratio] : ratios(kCalls)) {
      ASSERT_EQ(key.back().substr(4, 4), "GATC");
      sum += sign * ratio > 0 ? 1 : -1;
    }
    EXPECT_GT(sum, 100) << state;
    EXPECT_GT(calls_by_htslib(path("modbam.bam"), 'a').size(), 100);
  }
}

}  // namespace ccsflow::test
