#include <random>

#include "nanopore_lab/emissions.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

class NanoporeAmortize : public Sandbox {
 protected:
  void SetUp() override {
    REQUIRE_DATA();
    truth_ = nanopore::read_pore_table(data("assets/r9.4_450bps.cpg.6mer.template.model"));
    nanopore::write_pore_table(path("real.model"), truth_);
    for (const nanopore::Rank rank : truth_.modified_ranks()) {
      (truth_.kmer(rank).find("CG") == std::string::npos ? hidden_ : untrained_).push_back(rank);
    }
    std::ranges::shuffle(hidden_, std::mt19937_64(1));
    const auto tenth = hidden_.begin() + std::ssize(hidden_) / 10;
    nanopore::write_kmer_list(path("kept.txt"), truth_, {hidden_.begin(), tenth});
    hidden_.erase(hidden_.begin(), tenth);
  }

  std::vector<nanopore::Rank> changed() const {
    const auto filled = nanopore::read_pore_table(path("amortized.model"));
    std::vector<nanopore::Rank> ranks;
    for (nanopore::Rank rank = 0; rank < truth_.levels.size(); ++rank) {
      if (filled.levels[rank].mean != truth_.levels[rank].mean ||
          filled.levels[rank].stdv != truth_.levels[rank].stdv) {
        ranks.push_back(rank);
      }
    }
    return ranks;
  }

  const std::string amortize_ = "ccsflow stage nanopore.amortize --table real.model ";
  nanopore::PoreTable truth_;
  std::vector<nanopore::Rank> hidden_;
  std::vector<nanopore::Rank> untrained_;
};

TEST_F(NanoporeAmortize, HasThePapersFeaturesAndLoss) {
  std::vector<float> features;
  nanopore::KmerFeatures(truth_).append(truth_.rank("CAMGTM"), features);
  EXPECT_EQ(features.size(), 141);
  EXPECT_EQ(std::ranges::count(features, 1), 6 + 5 + 3);
  // ln 2 + 2/8 - 1/2 one way, and -ln 2 + 5/2 - 1/2 the other.
  EXPECT_DOUBLE_EQ(nanopore::symmetrised_kl({0, 1}, {1, 2}), 1.75);
}

TEST_F(NanoporeAmortize, RecoversTheRealTableFromATenth) {
  ok(amortize_ + "--kmers kept.txt --layers 3 --width 64");
  const auto filled = nanopore::read_pore_table(path("amortized.model"));
  double sum = 0;
  for (const nanopore::Rank rank : hidden_) {
    sum += nanopore::symmetrised_kl(filled.levels[rank], truth_.levels[rank]);
  }
  EXPECT_LE(sum / static_cast<double>(hidden_.size()), 0.15);
  EXPECT_EQ(changed().size(), hidden_.size() + untrained_.size());
  EXPECT_EQ(changed(), nanopore::read_kmer_list(path("imputed.txt"), truth_));
}

TEST_F(NanoporeAmortize, TheSearchDependsOnNeitherHiddenLevelsNorThreads) {
  ok(amortize_ + "--kmers kept.txt --steps 5 --threads 1 --outdir first");
  for (const nanopore::Rank rank : hidden_) truth_.levels[rank].mean += 7;
  nanopore::write_pore_table(path("real.model"), truth_);
  ok(amortize_ +
     "--kmers kept.txt --steps 5 --threads 3; cmp amortized.model first/amortized.model");
  EXPECT_EQ(table("search.tsv").size(), 1 + 16);
  EXPECT_EQ(ok("tail -n +2 search.tsv | sort -k 3,3g -k 4,4r | sed -n 1p | cut -f 4"), "yes\n");

  write("kept.txt", "AAMGAA\n");
  EXPECT_THAT(fails(2, amortize_ + "--kmers kept.txt"), HasSubstr("kept.txt: only 1 of its"));
}

TEST_F(NanoporeAmortize, FillsOnlyWhatTrainingLeft) {
  ok(amortize_ + "--layers 3 --width 16 --steps 5");
  EXPECT_EQ(untrained_.size(), 460);
  EXPECT_EQ(changed(), untrained_);
}

TEST_F(NanoporeAmortize, NanopolishCallsWithTheTableAsWeDo) {
  REQUIRE_COMMAND("command -v nanopolish");
  ok(amortize_ + "--kmers kept.txt --layers 3 --width 16 --steps 50");
  ok(R"(cp $DATA/nanopore/ecoli-r94/reads.{blow5,fasta} .
        gzip -dc $DATA/nanopore/ecoli-ref/*.gz > ref.fa
        samtools view -F 0x900 -s 1.1 -o few.bam $DATA/nanopore/ecoli-r94/reads.bam
        samtools index few.bam
        nanopolish index --slow5 reads.blow5 reads.fasta
        echo amortized.model > models.txt
        nanopolish call-methylation -r reads.fasta -b few.bam -g ref.fa -m models.txt > theirs.tsv)");
  const auto mean_difference = [&](const std::string& model) {
    ok("ccsflow stage nanopore.call --signal reads.blow5 --reads few.bam --reference ref.fa "
       "--table " +
       model);
    return std::stod(ok(R"(awk 'NR == FNR { ours[$5, $3] = $6; next }
        ($5, $3) in ours { sum += sqrt(($6 - ours[$5, $3])^2); n++ }
        END { print (n > 100 ? sum / n : "inf") }' methylation_calls.tsv theirs.tsv)"));
  };
  EXPECT_LT(mean_difference("amortized.model"), 0.1);
  EXPECT_GT(mean_difference("real.model"), 1);
}

}  // namespace ccsflow::test
