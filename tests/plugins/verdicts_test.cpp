// Imprinting verdicts, on patients made from real reads and on simulated healthy people.

#include <random>

#include "lib/tables/imprinting_tables.hpp"
#include "tests/support/stores.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

using bio::ImprintingRow;
using bio::PlacedRead;

class Verdicts : public Sandbox {
 protected:
  std::vector<ImprintingRow> judge(const std::vector<ContigReads>& contigs,
                                   const std::string& options) {
    write_store(path("patient.calls"), contigs);
    std::string fasta;
    for (const ContigReads& contig : contigs) {
      fasta += ">" + contig.name + "\n" +
               std::string(std::min<std::size_t>(contig.length, 50'000), 'A') + "\n";
    }
    write("ref.fa", fasta);
    output =
        ok("ccsflow stage imprinting.report --reads patient.calls --reference ref.fa --sample P " +
           options);
    return bio::read_table<ImprintingRow>(path("imprinting.tsv"));
  }

  std::mt19937_64 random{1};
  std::string output;
};

/// HG002's haplotype 1 is the mother's, and methylated at SNURF.
class SnurfPatients : public Verdicts {
 protected:
  static constexpr int kMaternal = 1;
  static constexpr int kPaternal = 2;

  void SetUp() override {
    REQUIRE_DATA();
    for (const auto& [folder, contig] : {std::pair("chr11", &elsewhere), {"snurf", &healthy}}) {
      ok(fmt::format(
          "d=$DATA/hifi/{}; ccsflow stage pileup.store --reads $d/reads.bam --reference $d/ref.fa",
          folder));
      *contig = read_store(path("sample.calls"));
    }
  }

  /// Only one parent's reads, untagged, once or twice over.
  ContigReads one_parent(int haplotype, int copies) const {
    ContigReads contig{healthy.name, healthy.length};
    for (int copy = 0; copy < copies; ++copy) {
      for (PlacedRead read : healthy.reads) {
        if (read.haplotype != haplotype) continue;
        read.molecule += copy;
        read.haplotype = 0;
        contig.reads.push_back(read);
      }
    }
    return contig;
  }

  /// Some tenths of one parent's reads get the other parent's calls.
  ContigReads converted(int haplotype, int tenths) {
    std::map<std::uint32_t, std::vector<int>> others;
    for (const PlacedRead& read : healthy.reads) {
      for (const bio::PlacedCall& call : read.calls) {
        if (read.haplotype == 3 - haplotype) others[call.position].push_back(call.likelihood);
      }
    }
    ContigReads contig = healthy;
    for (int share = 0; PlacedRead & read : contig.reads) {
      if (read.haplotype != haplotype || read.end < 19'000 || read.start > 19'000 ||
          (share += tenths) < 10) {
        continue;
      }
      share -= 10;
      for (bio::PlacedCall& call : read.calls) {
        if (const auto& pool = others[call.position]; !pool.empty()) {
          set_likelihood(call, pool[random() % pool.size()]);
        }
      }
    }
    return contig;
  }

  /// "verdict mechanism missing_parent" at SNURF.
  std::string snurf(const ContigReads& contig, bool heterozygous, const std::string& options = "") {
    std::string vcf = "##fileformat=VCFv4.2\n##contig=<ID=" + healthy.name +
                      ">\n##FORMAT=<ID=GT,Number=1,Type=String,Description=\"\">\n"
                      "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tP\n";
    for (int position = 500; heterozygous && position < healthy.length; position += 1500) {
      vcf += fmt::format("{}\t{}\t.\tA\tC\t.\tPASS\t.\tGT\t0/1\n", healthy.name, position);
    }
    write("p.vcf", vcf);
    rows = judge({elsewhere, contig},
                 "--regions $DATA/hifi/snurf/imprinted.tsv --vcf p.vcf " + options);
    return fmt::format("{} {} {}", rows[0].verdict, rows[0].mechanism, rows[0].missing_parent);
  }

  ContigReads healthy;
  ContigReads elsewhere;
  std::vector<ImprintingRow> rows;
};

TEST_F(SnurfPatients, AHealthyPersonIsNormalWithOrWithoutPhasing) {
  ContigReads unphased = healthy;
  for (PlacedRead& read : unphased.reads) read.haplotype = 0;
  for (const bool phased : {true, false}) {
    EXPECT_EQ(snurf(phased ? healthy : unphased, phased), "normal . .");
    EXPECT_NEAR(rows[0].methylated_share, 0.5, 0.05);
    EXPECT_FALSE(rows[1].is_abnormal()) << "the weak interval beside it";
    EXPECT_THAT(output, Not(HasSubstr("Finding")));
  }
}

TEST_F(SnurfPatients, DeletionsIsodisomyAndDefectsAreToldApart) {
  EXPECT_EQ(snurf(one_parent(kMaternal, 1), false), "gain deletion father");
  EXPECT_EQ(snurf(one_parent(kPaternal, 1), false), "loss deletion mother");
  EXPECT_EQ(snurf(one_parent(kMaternal, 2), false), "gain isodisomy father");
  EXPECT_EQ(snurf(one_parent(kPaternal, 2), false), "loss isodisomy mother");
  EXPECT_EQ(snurf(converted(kMaternal, 10), true), "loss heterodisomy_or_defect .");
  EXPECT_EQ(snurf(converted(kPaternal, 10), true), "gain heterodisomy_or_defect .");
  EXPECT_THAT(output, HasSubstr("Gain of methylation at SNURF"));
  for (const auto& [errors, expected] :
       {std::pair(0, "gain defect ."), {12, "gain heterodisomy father"}}) {
    write("mendel.tsv",
          fmt::format("sample\tchrom\tstart\tend\tfather_sites\tfather_errors\tmother_"
                      "sites\tmother_errors\nP\t{}\t0\t20000\t60\t{}\t60\t1\n",
                      healthy.name, errors));
    EXPECT_EQ(snurf(converted(kPaternal, 10), true, "--mendel mendel.tsv"), expected);
  }
}

TEST_F(SnurfPatients, AMosaicIsFoundAndDoesNotVoteOnParents) {
  for (const auto& [haplotype, expected] :
       {std::pair(kPaternal, "mosaic_gain . ."), {kMaternal, "mosaic_loss . ."}}) {
    EXPECT_EQ(snurf(converted(haplotype, 4), true), expected);
    EXPECT_NEAR(rows[0].mosaic_fraction, 0.4, 0.1);
    ASSERT_EQ(rows[0].status, "allele_specific");
    ok("head -n 2 imprinting.tsv > snurf.tsv; ccsflow stage imprinting.origin --table snurf.tsv");
    EXPECT_EQ(table("parent_of_origin.tsv").size(), 1);
  }
}

TEST_F(SnurfPatients, AClinicalRegionNamesItsDisorder) {
  write("methbat.tsv", "chrom\tstart\tend\tcpg_label\texpected_category\n" + healthy.name +
                           "\t17978\t19951\tSNURF:TSS-DMR\tAlleleSpecificMethylation\n" +
                           healthy.name + "\t17978\t19951\tsilenced\tMethylated\n");
  snurf(one_parent(kMaternal, 1), false, "--clinical methbat.tsv");
  EXPECT_THAT(cells_of(rows[0], bio::columns_of(&ImprintingRow::kind, &ImprintingRow::origin,
                                                &ImprintingRow::verdict, &ImprintingRow::seen_in)),
              ElementsAre("clinical", "Maternal", "gain", "Prader-Willi syndrome"));
  EXPECT_EQ(rows[1].verdict, "normal");
  EXPECT_EQ(rows[2].verdict, "gain");
  EXPECT_EQ(findings_of(rows).size(), 1) << "the same place is one finding";
}

/// Simulated people, whose calls are drawn from real reads of each kind.
class HealthyPeople : public SnurfPatients {
 protected:
  static constexpr int kIntervals = 205;
  static constexpr std::uint32_t kSpacing = 20'000;

  /// `level(interval, haplotype)` is the share of a molecule's CpGs that are methylated.
  ContigReads simulate(const std::function<double(int, int)>& level, bool phased) {
    std::array<std::vector<int>, 2> pools;
    for (const PlacedRead& read : healthy.reads) {
      for (const bio::PlacedCall& call : calls_in(read.calls, 17'978, 19'951)) {
        if (read.haplotype != 0) {
          pools.at(read.haplotype == kMaternal ? 1 : 0).push_back(call.likelihood);
        }
      }
    }
    ContigReads contig{"c", std::int64_t{kIntervals} * kSpacing};
    for (std::uint32_t interval = 0; interval < kIntervals; ++interval) {
      const auto cpgs = static_cast<std::uint32_t>(12 + random() % 100);
      for (int molecules = std::poisson_distribution(30)(random); molecules > 0; --molecules) {
        const int haplotype = static_cast<int>(1 + random() % 2);
        const std::uint32_t start = interval * kSpacing;
        PlacedRead& read = contig.reads.emplace_back(
            PlacedRead{random(), start, start + kSpacing, 1,
                       static_cast<std::uint8_t>(phased ? haplotype : 0)});
        std::bernoulli_distribution methylated(level(static_cast<int>(interval), haplotype));
        for (std::uint32_t cpg = 0; cpg < cpgs; ++cpg) {
          const std::vector<int>& pool = pools.at(methylated(random) ? 1 : 0);
          set_likelihood(read.calls.emplace_back(bio::PlacedCall{start + 1000 + 15 * cpg, 0, {}}),
                         pool[random() % pool.size()]);
        }
      }
    }
    return contig;
  }

  void write_list(const std::function<const char*(int)>& studies) const {
    std::string text = "chromosome\tstart\tend\torigin\tname\tref\n";
    for (int i = 0; i < kIntervals; ++i) {
      text += fmt::format("c\t{}\t{}\tMaternal\tI{}\t{}\n", i * kSpacing + 900, i * kSpacing + 3000,
                          i, studies(i));
    }
    write("list.tsv", text);
  }
};

TEST_F(HealthyPeople, AreSeldomAbnormalOrInconclusive) {
  write_list([](int) { return "A,B"; });
  std::map<std::string, double> verdicts;
  const int people = std::max(std::stoi("0" + environment("CCSFLOW_SHUFFLES")), 16);
  for (int person = 0; person < people; ++person) {
    // One molecule in twenty breaks the pattern, and one person in four cannot be phased.
    const ContigReads contig = simulate(
        [&](int, int haplotype) { return (haplotype == 1) != (random() % 20 == 0) ? 1 : 0; },
        person % 4 != 0);
    for (const ImprintingRow& row : judge({contig}, "--regions list.tsv")) {
      ++verdicts[row.is_abnormal() ? "abnormal" : row.verdict];
    }
  }
  const double all = people * kIntervals;
  fmt::print("of {} verdicts, {} abnormal and {} inconclusive\n", all, verdicts["abnormal"],
             verdicts["inconclusive"]);
  EXPECT_LE(verdicts["abnormal"], 0.002 * all);
  EXPECT_LE(verdicts["inconclusive"], 0.03 * all);
}

TEST_F(HealthyPeople, WeakAndVariableIntervalsRaiseNoAlarm) {
  write_list([](int interval) {
    return interval % 5 < 2 ? "A,B,C,D,E" : interval % 5 == 2 ? "A,B" : "A";
  });
  const auto level = [](int interval, int haplotype) {
    const std::array<std::array<double, 2>, 5> kinds = {
        {{1, 0}, {0.8, 0.5}, {1, 1}, {0, 0}, {0.6, 0.3}}};
    return kinds.at(interval % 5).at(haplotype - 1);
  };
  for (const ImprintingRow& row : judge({simulate(level, true)}, "--regions list.tsv")) {
    EXPECT_FALSE(row.is_abnormal()) << row.name;
  }
}

}  // namespace ccsflow::test
