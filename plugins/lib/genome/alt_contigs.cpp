#include "lib/genome/alt_contigs.hpp"

#include <regex>

#include "ccsflow/table.hpp"
#include "lib/base/text_file.hpp"

namespace ccsflow::bio {

bool is_alt_contig(std::string_view title) {
  static const std::regex alt_name(
      ".+_(alt|fix)"                                                   // UCSC
      "|chr[0-9]+_(apd|cox|dbb|mann|mcf|qbl|ssto|ctg[0-9]+)_hap[0-9]"  // UCSC's hg19
      "|HLA-[A-Z0-9]+\\*.+"                                            // 1000 Genomes
      "|(CHR_)?(HSCHR.+|[HM]G[0-9].*_(PATCH|NOVEL_TEST))");            // Ensembl
  constexpr std::array kAltDescriptions = {"rl:alt-scaffold", "rl:fix-patch", "rl:novel-patch",
                                           "alternate locus group", "genomic patch of type"};
  constexpr std::size_t kMaxNameLength = 200;  // std::regex recurses on each letter
  const std::string name(title.substr(0, title.find_first_of(" \t")));
  const auto holds = [&](const char* words) { return title.find(words) != title.npos; };
  // The Genome Reference Consortium names the primary assembly's loose scaffolds HSCHR too.
  if (name.starts_with("HSCHRUN") || name.ends_with("UNLOCALIZED") ||
      name.find("_RANDOM") != name.npos) {
    return false;
  }
  return (name.size() < kMaxNameLength && std::regex_match(name, alt_name)) ||
         std::ranges::any_of(kAltDescriptions, holds);
}

std::set<std::string> alt_contigs(const Reference& reference) {
  std::set<std::string> names;
  for (LineReader lines(reference.indexed_path()); const auto line = lines.next();) {
    if (!line->starts_with('>')) continue;
    const std::string_view title = trim(line->substr(1));
    if (is_alt_contig(title)) names.emplace(title.substr(0, title.find_first_of(" \t")));
  }
  if (std::ssize(names) == reference.contig_count()) names.clear();
  return names;
}

fs::path alignment_target(const Context& context, const Reference& reference) {
  const auto left_out =
      context.flag("keep_alt_contigs") ? std::set<std::string>() : alt_contigs(reference);
  if (left_out.empty()) return reference.indexed_path();
  context.note(fmt::format(
      "reads are not aligned to the genome's {} ALT and patch contigs, such as {}, which would "
      "take them from the chromosomes; --keep_alt_contigs uses those too.",
      left_out.size(), *left_out.begin()));
  fs::path target = context.scratch() / "primary.fa";
  write_plain_fasta({reference.indexed_path()}, target, left_out);
  return target;
}

}  // namespace ccsflow::bio
