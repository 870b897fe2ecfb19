#include "lib/annotation/genes.hpp"

#include <array>
#include <unordered_map>

#include "lib/base/quoted_cell.hpp"
#include "lib/base/typed_text.hpp"

namespace ccsflow::bio {
namespace {

/// A line of GTF or GFF3.
struct Feature {
  std::string_view contig;
  std::string_view type;
  std::int64_t start;
  std::int64_t end;
  char strand;
  std::string_view attributes;
};

char strand_of(std::string_view text) { return text == "+" || text == "-" ? text[0] : '.'; }

bool is_comment(std::string_view line) {
  return trim(line).empty() || line.starts_with('#') || line.starts_with("track") ||
         line.starts_with("browser");
}

std::optional<Feature> parse_feature(std::string_view line) {
  std::array<std::string_view, 9> fields;
  if (split_fields(line, fields) < fields.size()) return std::nullopt;
  const auto first = parse_number<std::uint32_t>(trim(fields[3]));
  const auto last = parse_number<std::uint32_t>(trim(fields[4]));
  const bool is_bed = parse_number<double>(fields[1]) && parse_number<double>(fields[2]);
  if (is_bed || !first || !last || *first < 1 || *last < *first) return std::nullopt;
  return Feature{trim(fields[0]), fields[2], *first - 1, *last, strand_of(fields[6]), fields[8]};
}

/// Undoes GFF3's escapes, such as %2C. Control characters would break a table, and become spaces.
std::string unescaped(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    auto code = static_cast<unsigned char>(text[i]);
    if (code == '%' && i + 2 < text.size() &&
        std::isxdigit(static_cast<unsigned char>(text[i + 1])) != 0 &&
        std::isxdigit(static_cast<unsigned char>(text[i + 2])) != 0) {
      std::from_chars(&text[i + 1], &text[i + 1] + 2, code, 16);
      i += 2;
    }
    plain += std::iscntrl(code) != 0 ? ' ' : static_cast<char>(code);
  }
  return plain;
}

/// The value of the first of `keys` that there is, in either `key "value";` or `key=value;`.
std::string attribute(std::string_view attributes, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    for (std::size_t at = 0; (at = attributes.find(key, at)) != attributes.npos; ++at) {
      std::string_view value = attributes.substr(at + key.size());
      const std::size_t before = attributes.substr(0, at).find_last_not_of(" \"");
      const bool is_key = (before == attributes.npos || attributes[before] == ';') &&
                          (value.starts_with(' ') || value.starts_with('='));
      if (!is_key) continue;
      value = trim(value.substr(1, value.find(';') - 1));
      while (value.starts_with('"')) value.remove_prefix(1);
      while (value.ends_with('"')) value.remove_suffix(1);
      if (!value.empty()) return unescaped(value);
    }
  }
  return "";
}

/// Joins the pieces that share a contig, a strand and an identifier.
class GeneList {
 public:
  enum class Join { kAlways, kIfOverlapping };

  void add(const std::string& id, Gene piece, Join join) {
    const auto [place, fresh] =
        places_.try_emplace(fmt::format("{}\t{}{}", piece.contig, piece.strand, id), genes.size());
    if (!fresh) {
      Gene& gene = genes[place->second];
      if (join == Join::kAlways || (piece.start < gene.end && gene.start < piece.end)) {
        gene.start = std::min(gene.start, piece.start);
        gene.end = std::max(gene.end, piece.end);
        return;
      }
      place->second = genes.size();
    }
    genes.push_back(std::move(piece));
  }

  std::vector<Gene> genes;

 private:
  std::unordered_map<std::string, std::size_t> places_;
};

/// A file that has lines for whole genes is read from those alone. In any other, such as UCSC's
/// GTF, a gene is the span of its transcripts or exons.
std::vector<Gene> read_features(const fs::path& file, std::size_t enough) {
  GeneList whole;
  GeneList pieces;
  LineReader lines(file);
  while (std::max(whole.genes.size(), pieces.genes.size()) < enough) {
    const auto line = lines.next();
    if (!line || line->starts_with("##FASTA")) break;
    if (is_comment(*line)) continue;
    const auto feature = parse_feature(*line);
    if (!feature) {
      lines.reject_line("expected GTF's or GFF3's nine columns, with a start and a later end");
    }
    const auto& [contig, type, start, end, strand, attributes] = *feature;
    const bool is_gene = type == "gene" || type == "pseudogene" || type.ends_with("_gene");
    const bool is_exon = type == "exon" || type == "CDS";
    const bool is_piece = is_exon || type == "transcript" || type.ends_with("RNA");
    if (!is_gene && !(is_piece && whole.genes.empty())) continue;
    std::string id = attribute(attributes, {"gene_id", "gene"});
    if (id.empty() && !is_exon) id = attribute(attributes, {"ID", "Name", "gene_name"});
    if (id.empty()) continue;
    const std::string name = attribute(attributes, {"gene_name", "gene", "Name"});
    (is_gene ? whole : pieces)
        .add(id, {{std::string(contig), start, end, name.empty() ? id : name}, strand},
             is_gene ? GeneList::Join::kIfOverlapping : GeneList::Join::kAlways);
  }
  return std::move(whole.genes.empty() ? pieces.genes : whole.genes);
}

/// The published list of gene starts has a window of 500 bases around each.
bool lists_starts(const fs::path& file, const std::vector<Interval>& intervals) {
  LineReader lines(file);
  return lines.next().value_or("").ends_with("\tEnsembl_ID\tgene_type") &&
         std::ranges::all_of(intervals, [](const Interval& i) { return i.end - i.start == 500; });
}

/// The strand of each interval of a file: the first cell of its line that is + or -.
std::string strands_of(const std::vector<Interval>& intervals, const fs::path& file) {
  const std::string text = read_small_text(file);
  for (const char delimiter : kDelimiters) {
    std::string strands;
    for (const auto& [number, cells] : split_table(text, delimiter, file)) {
      if (strands.size() == intervals.size()) break;
      if (cells[0].starts_with('#') ||
          std::ranges::find(cells, intervals[strands.size()].contig) == cells.end()) {
        continue;
      }
      const auto strand = std::ranges::find_if(
          cells, [](const std::string& cell) { return strand_of(cell) != '.'; });
      strands += strand == cells.end() ? '.' : strand->front();
    }
    if (strands.size() == intervals.size()) return strands;
  }
  std::string unknown(intervals.size(), '.');
  return unknown;
}

std::vector<Gene> read_bed_genes(const fs::path& file) {
  const std::vector<Interval> intervals = read_intervals(file);
  const bool only_starts = lists_starts(file, intervals);
  GeneList list;
  const std::string strands = strands_of(intervals, file);
  for (std::size_t i = 0; i < intervals.size(); ++i) {
    Gene gene{intervals[i], strands[i]};
    if (gene.name == ".") gene.name = gene.place();
    if (only_starts) {
      gene.start = (gene.start + gene.end) / 2 - (gene.strand == '-' ? 1 : 0);
      gene.end = gene.start + 1;
    }
    list.add(gene.name, gene, GeneList::Join::kIfOverlapping);
  }
  return std::move(list.genes);
}

bool has_features(const fs::path& file) {
  for (LineReader lines(file); const auto line = lines.next();) {
    if (!is_comment(*line)) return parse_feature(*line).has_value();
  }
  return false;
}

}  // namespace

Interval Gene::promoter() const {
  constexpr std::int64_t kUpstream = 1000;
  constexpr std::int64_t kDownstream = 500;
  const std::int64_t first = strand == '-' ? end - kDownstream : start - kUpstream;
  return {contig, std::max<std::int64_t>(first, 0), first + kUpstream + kDownstream, name};
}

std::vector<Gene> read_genes(const fs::path& file, std::size_t enough) {
  return has_features(file) ? read_features(file, enough) : read_bed_genes(file);
}

void write_genes(const fs::path& file, const std::vector<Gene>& genes) {
  TextWriter out(file);
  out.write("#chrom\tstart\tend\tname\tscore\tstrand\n");
  for (const Gene& gene : genes) {
    out.print("{}\t{}\t{}\t{}\t0\t{}\n", gene.contig, gene.start, gene.end, quoted_cell(gene.name),
              gene.strand);
  }
  out.close();
}

}  // namespace ccsflow::bio
