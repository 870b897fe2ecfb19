#include "report/methods.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "common/typed_text.hpp"

namespace ccsflow::report {
namespace {

/// In the order of the analysis. {NAME} stands for the version of that program.
constexpr std::array<std::pair<std::string_view, std::string_view>, 19> kSentences = {{
    {"pbccs.ccs", "HiFi reads were made from subreads with ccs {pbccs}."},
    {"ccsmeth.call_mods",
     "5mC at CpGs was called from kinetics with ccsmeth's read-level network."},
    {"nanopore.call", "5mC was called from nanopore signal with a profile hidden Markov model."},
    {"minimap2.align", "Reads were aligned with minimap2 {minimap2}."},
    {"pbmm2.align", "Reads were aligned with pbmm2 {pbmm2}."},
    {"reads.adopt", "Reads that came aligned to the reference kept their alignment."},
    {"snv.call", "SNVs were called with ccsflow's diploid caller."},
    {"clair3.call", "Variants were called with Clair3 {clair3}."},
    {"phase.phase", "SNVs were phased from the reads by ccsflow."},
    {"whatshap.phase", "SNVs were phased with WhatsHap {whatshap}."},
    {"phase.haplotag", "Reads were assigned to haplotypes by ccsflow."},
    {"whatshap.haplotag", "Reads were assigned to haplotypes with WhatsHap {whatshap}."},
    {"ccsmeth.call_freq",
     "Methylation frequencies were computed for each haplotype within phase sets."},
    {"dmr.call",
     "Allele-specific regions were found in the counts by DSS's smoothed Wald test, as implemented "
     "in ccsflow."},
    {"dss.call", "Allele-specific regions were found in the counts with DSS {dss}."},
    {"dmr.calibrate",
     "Each region was tested with the read as the unit, against the regions found "
     "after shuffling haplotype labels within phase sets, at a false discovery "
     "rate of {fdr} (Benjamini and Hochberg)."},
    {"imprinting.report",
     "An imprinted interval's methylation is the methylated share of each haplotype's calls."},
    {"imprinting.inherit",
     "Children's haplotypes were assigned to parents by the parents' genotypes."},
    {"dss.compare",
     "Groups were compared with DSS {dss}, with smoothing and samples as replicates."},
}};

}  // namespace

std::string methods_of(const Context& context, const std::set<std::string>& callers) {
  const std::vector<std::string> stages = bio::lines_of(context.text("stage_list"));
  std::string text = "The analysis was run with ccsflow {ccsflow}.";
  for (const auto& [stage, sentence] : kSentences) {
    if (std::ranges::count(stages, stage) > 0) text.append(" ").append(sentence);
  }
  boost::replace_all(text, "{fdr}", context.text("fdr"));
  std::vector<std::string> others;
  for (const std::string& line : bio::lines_of(context.text("version_list"))) {
    const std::string name = line.substr(0, line.find('\t'));
    const std::string version = line.substr(line.find('\t') + 1);
    if (text.find("{" + name + "}") == text.npos) others.push_back(name + " " + version);
    boost::replace_all(text, "{" + name + "}", version);
  }
  boost::replace_all(text, " {ccsflow}", "");
  if (!others.empty()) text += fmt::format(" Also used: {}.", fmt::join(others, ", "));
  if (!callers.empty()) text += fmt::format(" Source of the calls: {}.", fmt::join(callers, "; "));
  return text;
}

}  // namespace ccsflow::report
