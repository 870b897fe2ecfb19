#pragma once

// Engines for one job declare the same names, so that a workflow can use any of them.

#include <array>

#include "ccsflow/plugin.hpp"

namespace ccsflow::bio {

using Run = void (*)(const Context&);

inline constexpr Input kReferenceInput = file("reference", "Reference FASTA");
inline constexpr Input kSortedReadsInput = files("reads", "Aligned, sorted BAM");
inline constexpr Input kPhaseSetsInput =
    optional_file("phase_sets", "call_freq's list of phase sets, to label results with");
inline constexpr Parameter kBatchParameter =
    text("batch", "all", "A range from reads.split, to read only that part");

inline constexpr Parameter kShardParameter =
    text("shard", "all", "Contigs from shards.plan, to work on only those");
inline constexpr Parameter kSampleParameter =
    text("sample", "", "The sample name for every read group");
inline constexpr Input kCramReferenceInput =
    optional_file("reference", "The FASTA, if the reads are aligned CRAM");

/// Exact counts for other tools.
inline constexpr std::array kExportOutputs = {
    Output{"all", "counts.all.bedmethyl.gz", "bedMethyl with modkit's 18 columns"},
    Output{"hp1", "counts.hp1.bedmethyl.gz", "The same for haplotype 1"},
    Output{"hp2", "counts.hp2.bedmethyl.gz", "The same for haplotype 2"},
    Output{"all_bismark", "counts.all.bismark.cov.gz", "Bismark coverage"},
    Output{"hp1_bismark", "counts.hp1.bismark.cov.gz", "The same for haplotype 1"},
    Output{"hp2_bismark", "counts.hp2.bismark.cov.gz", "The same for haplotype 2"}};

constexpr Input optional_files(const char* name, const char* help) {
  return {name, help, CCSFLOW_OPTIONAL | CCSFLOW_LIST, nullptr, nullptr};
}

inline constexpr Parameter kKeepAltParameter =
    flag("keep_alt_contigs",
         "Align to ALT and patch contigs too, which takes reads from the chromosomes");

inline Stage with_methods(Stage stage, const char* sentence) {
  stage.methods = sentence;
  return stage;
}

inline Stage index_stage(const char* help, const char* tool, Run run) {
  return {"index",
          help,
          {kReferenceInput},
          {kKeepAltParameter},
          {{"index", "reference.mmi", "The aligner's index"}},
          {tool},
          run};
}

inline Stage align_stage(const char* help, const char* tool, Run run) {
  return {"align",
          help,
          {file("reads", "BAM; any earlier alignment and phasing is dropped"), kReferenceInput,
           optional_file("index", "The reference's index, from the stage 'index'")},
          {kSampleParameter, kBatchParameter, kKeepAltParameter},
          {{"bam", "aligned.bam", "Sorted and indexed, with unmapped reads last"}},
          {tool},
          run};
}

inline Stage variant_stage(const char* help, std::vector<const char*> tools, Run run) {
  return {"call",
          help,
          {kSortedReadsInput, kReferenceInput},
          {text("sample", "SAMPLE", "The sample's name in the VCF"),
           flag("include_all_ctgs", "In a human genome, go beyond chromosomes 1-22, X and Y"),
           kShardParameter},
          {{"vcf", "variants.vcf.gz", "With its index"}},
          std::move(tools),
          run};
}

inline Stage phase_stage(const char* help, std::vector<const char*> tools, Run run) {
  return {"phase",
          help,
          {kSortedReadsInput, kReferenceInput, file("vcf", "One sample's variants")},
          {kShardParameter,
           flag("keep_phased", "Keep the VCF's long phase sets, and phase only the rest")},
          {{"vcf", "phased.vcf.gz", "With GT phased and PS set, and its index"}},
          std::move(tools),
          run};
}

inline Stage haplotag_stage(const char* help, std::vector<const char*> tools, Run run) {
  return {
      "haplotag",
      help,
      {kSortedReadsInput, kReferenceInput, file("vcf", "One sample's phased variants")},
      {},
      {{"bam", "haplotagged.bam", "All the reads in one file, with HP, PS and PC, and its index"}},
      std::move(tools),
      run};
}

inline Stage dmr_stage(const char* help, std::vector<const char*> tools, Run run) {
  return {"call",
          help,
          {optional_file("group1", "bedMethyl of haplotype 1, or of any sample"),
           optional_file("group2", "The same for the other"), kPhaseSetsInput,
           optional_files("calls", "In place of those, call stores, to compare their haplotypes")},
          {integer("span", "500", "The smoothing window, in bases", "1", "100000"),
           number("p_threshold", "0.001", "A site is significant below this p-value", "0", "1"),
           integer("min_length", "100", "A region must be longer than this", "0"),
           integer("min_cpgs", "15", "A region must have more CpGs than this", "0"),
           integer("merge_distance", "100",
                   "Join runs of significant sites this close; at most min_length counts", "0"),
           number("min_significant", "0.5",
                  "More than this share of a region's sites must be significant", "0", "1")},
          {{"dml", "callDML.txt", "The significant sites"}, {"dmr", "callDMR.txt", "The regions"}},
          std::move(tools),
          run};
}

}  // namespace ccsflow::bio
