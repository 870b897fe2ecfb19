// From --targets, which is a locus, a contig or a BED, to intervals on the genome's contigs.

#include "lib/genome/genome_scan.hpp"
#include "lib/genome/locus.hpp"
#include "lib/genome/reference.hpp"
#include "targets/stages.hpp"

namespace ccsflow::targets {
namespace {

using namespace bio;

constexpr Input kGenomeInput = file("reference", "The genome");
constexpr Input kBedInput = optional_file("bed", "The targets");
constexpr Parameter kLocusParameter =
    text("locus", "", "In place of those, one such as chr15:24,900,000-25,000,000");

class GenomeContigs {
 public:
  using Lengths = std::map<std::string, std::int64_t>;

  explicit GenomeContigs(const Context& context) {
    scan_genome(context, [&](const std::string& name, std::int64_t length) {
      lengths_[name] = length;
      return true;
    });
  }

  /// The contig of this name, or else of the same with or without "chr". Null if there is none.
  const Lengths::value_type* find(const std::string& name) const {
    const std::string bare(without_chr(name));
    for (const std::string& spelling : {name, bare, "chr" + bare, "Chr" + bare}) {
      if (const auto found = lengths_.find(spelling); found != lengths_.end()) return &*found;
    }
    return nullptr;
  }

 private:
  Lengths lengths_;
};

Interval locus_of(const std::string& text) {
  if (const auto locus = parse_locus(text)) return *locus;
  throw Refusal(fmt::format(
      "--targets: '{}' is not a locus such as chr15:24,900,000-25,000,000, which counts from 1 and "
      "has its start first",
      text));
}

/// In the order given, under the genome's names, and cut at the ends of contigs. A target that is
/// not on the genome is refused, since a panel's report would be silent about it.
std::vector<Interval> read_targets(const Context& context, const GenomeContigs& contigs) {
  const auto bed = context.optional_input("bed");
  const fs::path source = bed.value_or("--targets");
  std::vector<Interval> targets =
      bed ? read_intervals(*bed) : std::vector{locus_of(context.text("locus"))};
  if (targets.empty()) reject(source, "it holds no targets");
  for (Interval& target : targets) {
    const auto* contig = contigs.find(target.contig);
    if (!contig) reject(source, "the genome has no contig {}", target.contig);
    const auto& [name, length] = *contig;
    if (target.start >= length) {
      reject(source, "the target {}:{}-{} lies past the end of {}, which has {} bases",
             target.contig, target.start + 1, target.end, name, length);
    }
    target.contig = name;
    target.end = std::min(target.end, length);
  }
  return targets;
}

/// A check runs in a folder of its own, so the workflow has to resolve a relative path.
void classify(const Context& context) {
  if (context.flag("unaligned")) {
    throw Refusal("--targets needs aligned reads, so it cannot go with --run_align false");
  }
  const std::string given = context.text("targets");
  std::string locus;
  if (given.find('/') == given.npos) {
    const GenomeContigs contigs(context);
    if (const auto* contig = contigs.find(given)) {
      locus = fmt::format("{}:1-{}", contig->first, contig->second);
    } else if (given.find(':') != given.npos) {
      locus = given;
    }
  }
  context.metric("locus", locus);
  context.metric("targets", locus.empty() ? given : "");
}

void check(const Context& context) { read_targets(context, GenomeContigs(context)); }

void write_bed(const fs::path& path, const std::vector<Interval>& intervals) {
  TextWriter bed(path);
  bed.write("#chrom\tstart\tend\tname\n");
  for (const Interval& one : intervals) {
    std::string name = one.name;
    std::erase(name, '"');  // which a reader of tables would take for quoting
    bed.print("{}\t{}\t{}\t{}\n", one.contig, one.start, one.end, name);
  }
  bed.close();
}

void prepare(const Context& context) {
  const GenomeContigs contigs(context);
  std::vector<Interval> targets = read_targets(context, contigs);
  write_bed(context.output("targets"), targets);
  const std::int64_t flank = context.integer("flank");
  for (Interval& target : targets) {
    target.start = std::max<std::int64_t>(target.start - flank, 0);
    target.end = std::min(target.end + flank, contigs.find(target.contig)->second);
  }
  write_bed(context.output("flanked"), targets);
}

}  // namespace

Stage classify_stage() {
  return {.name = "classify",
          .help = "Say whether targets are given as a locus or as a file",
          .inputs = {kGenomeInput},
          .parameters = {text("targets", nullptr, "A locus, a contig, or the path of a BED"),
                         flag("unaligned", "The run will not align its reads")},
          .run = classify};
}

Stage check_stage() {
  return {.name = "check",
          .help = "Make sure that every target is on the genome",
          .inputs = {kGenomeInput, kBedInput},
          .parameters = {kLocusParameter},
          .run = check};
}

Stage prepare_stage() {
  return {.name = "prepare",
          .help = "Write targets as plain BED, under the genome's names for its contigs",
          .inputs = {kGenomeInput, kBedInput},
          .parameters = {kLocusParameter,
                         integer("flank", "50000", "Bases to add on each side", "0", "1000000000")},
          .outputs = {{"targets", "targets.bed", "In the order given"},
                      {"flanked", "flanked.bed", "The same with their flanks"}},
          .run = prepare,
          .methods =
              "The analysis was restricted to targets, whose flanks were used only for SNVs and "
              "phasing."};
}

}  // namespace ccsflow::targets
