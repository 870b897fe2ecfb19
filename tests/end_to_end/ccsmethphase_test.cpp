#include "tests/support/reads.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

class Ccsmethphase : public Sandbox {
 protected:
  void SetUp() override { REQUIRE_DATA(); }

  static std::string run(const std::string& sample, const std::string& options = "") {
    return fmt::format(
        "ccsflow run ccsmethphase --input sheet.tsv --genome $DATA/hifi/{}/ref.fa --dsname demo {}",
        sample, options);
  }
  static std::string snurf(const std::string& options = "") {
    return run("snurf", "--imprinted_regions $DATA/hifi/snurf/imprinted.tsv " + options);
  }

  void expect_snurf(const std::string& results = "ccsmethphase_results") const {
    const Strings region =
        table(results + "/demo/diff_methyl/G.S.*.hp_callDMR.autosomes_cf0.2.bed").at(0);
    EXPECT_GE(std::min(std::stoi(region[2]), 19'950) - std::max(std::stoi(region[1]), 17'519),
              0.8 * (19'950 - 17'519));
    const Strings interval = table(results + "/demo/imprinting/G.S.imprinting.tsv").at(1);
    EXPECT_EQ(interval[3], "SNURF");
    EXPECT_NEAR(std::stod(interval.at(12)), 0.49, 0.05);
    EXPECT_EQ(region.back(), interval[5]) << "both carry their phase set";
  }
};

TEST_F(Ccsmethphase, FindsSnurfAndThenDoesOnlyWhatChanged) {
  unaligned_sample("snurf");
  EXPECT_THAT(ok(snurf()), HasSubstr("reads.bam: keeping its 5mC calls, since it has no kinetics"));
  expect_snurf();
  ok("cd ccsmethphase_results/demo; ls bam/G.S.*.bam{,.bai} vcf/*/G.S.*.vcf.gz{,.tbi} "
     "mods_freq/G.S.*freq.aggregate.{all,hp1,hp2}.bed "
     "diff_methyl/G.S.*.hp_callDM{L,R}.txt "
     "../pipeline_info/{execution_{trace,report,timeline},pipeline_dag}_*");
  ok(snurf());
  EXPECT_THAT(ran(), IsEmpty());
  ok(snurf("--dmr_mdiff_cf 0.3"));
  EXPECT_THAT(ran(), ElementsAre("dmr_filter (G, S)"));
  EXPECT_THAT(
      ok("ccsflow lineage ccsmethphase_results/demo/mods_freq/*aggregate.all.bed"),
      ::testing::AllOf(HasSubstr("v2p.ckpt"), HasSubstr("minimap2 = 2."),
                       HasSubstr("mode = aggregate"), HasSubstr(path("reads.bam").string())));
}

TEST_F(Ccsmethphase, CallsFromKinetics) {
  unaligned_sample("kinetics");
  ok(run("kinetics", "--ccsmeth_cm_model $DATA/models/standin-v3.ckpt --batch_megabytes 0.5"));
  const Calls calls =
      calls_by_htslib(path("ccsmethphase_results/demo/bam/G.S.modbam.haplotagged.bam"));
  for (const Strings& row : table("$DATA/hifi/kinetics/standin-v3.tsv.gz | tail -n +2")) {
    ASSERT_NEAR(calls.at({row[0], std::stoi(row[1])}), std::stoi(row[2]), 1);
  }
  EXPECT_GT(table("ccsmethphase_results/demo/mods_freq/*aggregate.hp1.bed").size(), 100);
  ok(R"(grep -qF 'Calling 5mC\t2\twith one strand' ccsmethphase_results/demo/report.html)");
}

TEST_F(Ccsmethphase, TheReportSaysThatTheModelIsForAnotherInstrument) {
  unaligned_sample("kinetics");
  ok("samtools view -b -x MM,ML -o bare.bam reads.bam; mv bare.bam reads.bam");
  ok(run("kinetics", "--published_cm_model $DATA/models/random-v2-small.ckpt --run_clair3 false"));
  EXPECT_THAT(read("ccsmethphase_results/demo/report.html"),
              HasSubstr("trained for the Sequel II, and the instrument is Revio"));
}

TEST_F(Ccsmethphase, ASamplesFilesMergeAndSplittingChangesNothing) {
  unaligned_sample("snurf");
  ok(snurf("--outdir whole") +
     "; mkdir 'my genome'; gzip < $DATA/hifi/snurf/ref.fa > 'my genome/a.fna.gz'; tar czf "
     "genome.tgz 'my genome';"
     "samtools view --no-PG -s 1.5 -b -o \"it's one.bam\" -U 'twö.bam' reads.bam");
  write("sheet.tsv",
        "Group_ID,Sample_ID,Type,Path\r\nG,S,HiFi,it's one.bam\r\nG,S,CCS,twö.bam\r\n");
  ok("ccsflow run ccsmethphase --input sheet.tsv --genome genome.tgz --dsname demo "
     "--imprinted_regions $DATA/hifi/snurf/imprinted.tsv "
     "--outdir parts -w fresh --batch_megabytes 0.05 --max_cpus 1 --cleanup");
  EXPECT_THAT(ran("fresh"), ::testing::Contains("align (S, twö.bam, 3)"));
  ok("sed -i -E 's|<dt>Genome<dd>.*<dt>Instrument||' {whole,parts}/demo/{.,samples}/*.html;"  // they
                                                                                              // name
                                                                                              // the
                                                                                              // inputs
     "diff -r whole/demo parts/demo");
}

TEST_F(Ccsmethphase, StepsCanBeLeftOut) {
  unaligned_sample("snurf");
  ok(snurf("--run_whatshap false --cf_mode count"));
  EXPECT_EQ(ok("cd ccsmethphase_results/demo; echo bam/*.bam mods_freq/*.bed vcf/*"),
            "bam/G.S.modbam.bam mods_freq/G.S.freq.count.all.bed vcf/snv_called\n");
}

TEST_F(Ccsmethphase, ANextflowCommandLineRunsThePapersTools) {
  REQUIRE_COMMAND("command -v whatshap && Rscript -e 'packageVersion(\"DSS\")'");
  install_stand_ins();
  unaligned_sample("snurf");
  write("pipeline/main.nf",
        "include { CCSMETH_call_mods_denovo } from './modules/ccsmeth_call_mods'\n");
  const std::string options =
      " --dsname demo --genome $DATA/hifi/snurf/ref.fa --input sheet.tsv --include_all_ctgs true "
      "--max_cpus 8 --max_memory 12.GB "
      "--max_time 6.h --cf_always_count false --cf_bonus_options '--mapq 1' --gpu false "
      "--eval_methcall false --singularity_cache c "
      "--imprinted_regions $DATA/hifi/snurf/imprinted.tsv -profile paper -resume -with-report -w "
      "work";
  ok("ccsflow run pipeline/main.nf" + options);
  expect_snurf();
  ok("ls report-*.html; cd ccsmethphase_results/demo; ls bam/G.S.*.bam "
     "vcf/clair3_called/*.tbi vcf/whatshap_phased/*.tbi");
  for (const std::string name : {"pipeline", "PengNi/ccsmethphase"}) {
    EXPECT_THAT(ok("ccsflow run " + name + options + " -preview"),
                HasSubstr("0 to run, 0 waiting"));
  }
  write("other.nf", "workflow {}\n");
  EXPECT_THAT(fails(2, "ccsflow run other.nf"), HasSubstr("is a Nextflow pipeline"));
  EXPECT_THAT(fails(2, snurf("-with-tower")),
              HasSubstr("unknown option -with-tower; did you mean '-with-"));

  ok(snurf("--outdir mixed --variant_caller clair3") + "; " +
     snurf("--outdir mixed2 --aligner pbmm2 --phaser whatshap"));
  expect_snurf("mixed");
  expect_snurf("mixed2");
}

TEST_F(Ccsmethphase, SubreadsGoThroughCcsInChunks) {
  install_stand_ins();
  set("CCS_HIFI", data("hifi/kinetics/reads.bam"));
  write("sheet.tsv", "Group_ID\tSample_ID\tType\tPath\nG\tS\tsubreads\t" +
                         data("hifi/odd/subreads.bam").string());
  ok(run("kinetics",
         "--ccsmeth_cm_model $DATA/models/random-v2-small.ckpt --subreads_megabytes 0.5"));
  EXPECT_THAT(ran(), ::testing::Contains("ccs (S, subreads.bam, 3/3)"));
  EXPECT_EQ(ok("samtools view -c -F 2304 ccsmethphase_results/demo/bam/*.bam"), "38\n");
  ok(run("kinetics", "--run_call_mods false --run_call_freq false --outdir uncalled"));
  EXPECT_EQ(ok("samtools view -F 2304 uncalled/demo/bam/*.bam | cut -f 1 | grep -c /ccs$"), "38\n");
}

TEST_F(Ccsmethphase, MissingToolsAreNamedBeforeAnyWork) {
  unaligned_sample("snurf");
  write("absent.toml",
        "tools.pbmm2.program = 'no-pbmm2'\ntools.whatshap.program = 'no-whatshap'\n");
  for (const char* command : {"run", "doctor"}) {
    const std::string line =
        snurf("--aligner pbmm2 --phaser whatshap -c absent.toml").replace(8, 3, command);
    EXPECT_THAT(fails(2, line), ::testing::AllOf(HasSubstr("no-pbmm2 is not on PATH. Install"),
                                                 HasSubstr("no-whatshap is not on PATH")));
  }
  EXPECT_FALSE(exists("work"));
  EXPECT_THAT(ok("ccsflow doctor"), ::testing::ContainsRegex("tool minimap2 +ok"));
}

}  // namespace ccsflow::test
