#include <set>

#include "common/genome_files.hpp"
#include "common/reference.hpp"
#include "common/spot_checks.hpp"
#include "common/vcf.hpp"
#include "reads/stages.hpp"

namespace ccsflow::reads {
namespace {

using namespace bio;

/// Looks at headers and a few reads. The genome is read only if some file claims an alignment.
class Inspector {
 public:
  explicit Inspector(const Context& context) : context_(context) { prepare_for_cram(context); }

  struct Findings {
    bool cram = false;
    bool aligned = false;  ///< to this genome
    bool tagged = false;
    std::string foreign_contig{};
  };

  Findings inspect(const fs::path& path) {
    constexpr int kPlaces = 16;
    constexpr int kReadsAtEach = 50;
    const BamReader reader(path);
    Findings found{reader.is_cram()};
    const sam_hdr_t* header = reader.header().get();
    if (sam_hdr_nref(header) == 0) return found;
    for (int contig = sam_hdr_nref(header) - 1; contig >= 0; --contig) {
      const auto own = contigs().find(sam_hdr_tid2name(header, contig));
      if (own == contigs().end() || own->second != sam_hdr_tid2len(header, contig)) {
        found.foreign_contig = sam_hdr_tid2name(header, contig);
      }
    }
    if (!found.foreign_contig.empty()) return found;
    int count = 0;
    spot_check(path, kPlaces, [&](const bam1_t& read, int place) {
      found.aligned = found.aligned || is_evidence(read);
      found.tagged = found.tagged || integer_tag(read, "HP");
      return ++count < kReadsAtEach * (place + 1);
    });
    return found;
  }

 private:
  const std::map<std::string, hts_pos_t>& contigs() {
    if (!contigs_.empty()) return contigs_;
    for (const fs::path& fasta : genome_files(context_.input("reference"), context_.scratch())) {
      scan_contigs(fasta, [&](const std::string& name, hts_pos_t length) {
        contigs_[name] = length;
        return true;
      });
    }
    return contigs_;
  }

  const Context& context_;
  std::map<std::string, hts_pos_t> contigs_;
};

void inspect(const Context& context) {
  Inspector inspector(context);
  const std::vector<fs::path> files = context.inputs("reads");
  bool all_aligned = true;
  bool cram = false;
  for (const fs::path& path : files) {
    const Inspector::Findings found = inspector.inspect(path);
    all_aligned = all_aligned && found.aligned && !context.flag("realign");
    cram = cram || found.cram;
    if (files.size() > 1) continue;  // each file is also inspected alone
    if (all_aligned) {
      context.note(path.filename().string() +
                   ": keeping its alignment; --realign true aligns it again.");
    }
    if (!found.foreign_contig.empty()) {
      context.note(fmt::format("{}: aligning it again, since its contig {} is not this genome's.",
                               path.filename().string(), found.foreign_contig));
    }
  }
  context.metric("aligned", all_aligned ? "true" : "false");
  context.metric("name", files.at(0).stem().string());
  context.metric("cram", cram ? "true" : "false");
}

bool is_phased(const fs::path& vcf, const std::string& sample) {
  constexpr int kEnoughSites = 10'000;
  VcfReader reader(vcf, sample);
  for (int sites = 0; sites < kEnoughSites && reader.next();) {
    const auto site = reader.het_site();
    if (site && site->phase_set) return true;
    sites += site ? 1 : 0;
  }
  return false;
}

void route(const Context& context) {
  const std::string sample = context.text("sample");
  const std::vector<fs::path> listed = context.inputs("vcf");
  const std::set<fs::path> vcfs(listed.begin(), listed.end());
  if (vcfs.size() > 1) {
    reject(*vcfs.begin(), "the sample {} also has the VCF {}, and can have only one", sample,
           vcfs.rbegin()->string());
  }
  const bool own = !vcfs.empty();
  const bool phased = own && is_phased(listed[0], sample);
  std::string haplotypes;
  if (context.flag("phase") && (own || context.flag("call"))) {
    haplotypes = phased ? "tag" : "phase";
  } else if (!context.flag("realign")) {
    Inspector inspector(context);
    for (const fs::path& path : context.inputs("reads")) {
      if (inspector.inspect(path).tagged) haplotypes = "existing";
    }
  }
  if (own) {
    context.note(fmt::format("{}: using the {} variants in {}.", sample,
                             phased ? "phased" : "unphased", listed[0].filename().string()));
  }
  if (haplotypes == "existing") {
    context.note(sample + ": using the HP and PS tags that its reads have.");
  }
  context.metric("vcf", own ? listed[0].string() : "");
  context.metric("haplotypes", haplotypes);
}

constexpr Parameter kRealign = flag("realign", "Treat every file as unaligned");

}  // namespace

Stage inspect_stage() {
  return {.name = "inspect",
          .help = "Say whether the files are all aligned to a genome, and whether any is CRAM",
          .inputs = {files("reads", "BAM or CRAM"), file("reference", "The genome")},
          .parameters = {kRealign},
          .run = inspect};
}

Stage route_stage() {
  return {
      .name = "route",
      .help = "Say where a sample's haplotypes will come from: phase, tag, existing, or nowhere",
      .inputs = {files("reads", "BAM or CRAM"),
                 file("reference", "The genome"),
                 {"vcf", "The sample's own variants", CCSFLOW_OPTIONAL | CCSFLOW_LIST, nullptr,
                  nullptr}},
      .parameters = {text("sample", nullptr, "Its name"), flag("call", "Variants may be called"),
                     flag("phase", "Variants may be phased, and reads tagged"), kRealign},
      .run = route};
}

}  // namespace ccsflow::reads
