#include "lib/tables/imprinting_tables.hpp"

#include "lib/genome/intervals.hpp"

namespace ccsflow::bio {

std::string describe_finding(const ImprintingRow& row) {
  static const std::map<std::string, std::string> mechanisms = {
      {"deletion", "a deletion"},
      {"isodisomy", "uniparental isodisomy"},
      {"heterodisomy", "uniparental heterodisomy"},
      {"defect", "an imprinting defect"},
      {"deletion_or_isodisomy", "a deletion or uniparental isodisomy"},
      {"isodisomy_or_defect", "uniparental isodisomy or an imprinting defect"},
      {"heterodisomy_or_defect", "uniparental heterodisomy or an imprinting defect"}};
  const bool gain = row.verdict.ends_with("gain");
  const bool mosaic = row.verdict.starts_with("mosaic");
  std::string text = fmt::format(
      "{} of methylation at {}{}: {:.0f}% of {} molecules are methylated",
      mosaic ? (gain ? "Mosaic gain" : "Mosaic loss") : (gain ? "Gain" : "Loss"),
      row.name == "." ? "" : row.name + ", ", Interval{row.chrom, row.start, row.end}.place(),
      100 * row.methylated_share, row.molecules);
  text += mosaic ? fmt::format(", as if about {:.0f}% of cells were affected.",
                               100 * row.mosaic_fraction)
                 : ".";
  if (const auto mechanism = mechanisms.find(row.mechanism); mechanism != mechanisms.end()) {
    text += " The evidence points to " + mechanism->second;
    text +=
        row.missing_parent == "." ? "." : ", with the " + row.missing_parent + "'s copy missing.";
  }
  if (row.seen_in != ".") text += " This is seen in " + row.seen_in + ".";
  return text;
}

std::vector<ImprintingRow> findings_of(const std::vector<ImprintingRow>& rows) {
  std::vector<ImprintingRow> findings;
  for (const ImprintingRow& row : rows) {
    const auto repeats = [&](const ImprintingRow& earlier) {
      return earlier.kind == kClinical && row.kind != kClinical && earlier.verdict == row.verdict &&
             earlier.chrom == row.chrom && earlier.start < row.end && row.start < earlier.end;
    };
    if (row.is_abnormal() && std::ranges::none_of(findings, repeats)) findings.push_back(row);
  }
  return findings;
}

}  // namespace ccsflow::bio
