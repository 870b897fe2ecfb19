#include "lib/genome/fasta_index.hpp"

#include <array>
#include <memory>

#include "ccsflow/table.hpp"
#include "lib/base/text_file.hpp"

namespace ccsflow::bio {
namespace {

constexpr std::int64_t kLongestTitle = 1 << 16;

std::vector<IndexedContig> read_fai(const fs::path& fai) {
  std::vector<IndexedContig> contigs;
  if (!fs::is_regular_file(fai)) return {};
  for (LineReader lines(fai); const auto line = lines.next();) {
    std::array<std::string_view, 5> fields;
    split_fields(*line, fields);
    const auto number = [&](std::size_t field) -> std::int64_t {
      return parse_number<std::int32_t>(fields.at(field)).value_or(0);
    };
    const std::int64_t last = number(1) - 1;
    const std::int64_t first_byte = parse_number<std::int64_t>(fields[2]).value_or(0);
    if (last < 0 || first_byte < 1 || number(3) < 1) return {};
    contigs.push_back({std::string(fields[0]), last + 1, first_byte,
                       first_byte + last / number(3) * number(4) + last % number(3)});
  }
  return contigs;
}

std::string bytes_at(BGZF* fasta, std::int64_t from, std::int64_t count) {
  if (count < 1 || count > kLongestTitle || bgzf_useek(fasta, from, SEEK_SET) != 0) return "";
  std::string bytes(static_cast<std::size_t>(count), '\0');
  const ssize_t got = bgzf_read(fasta, bytes.data(), bytes.size());
  bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(got, 0)));
  return bytes;
}

/// True if nothing but the title of `next` lies between the two contigs. A null one stands for the
/// start or the end of the file.
bool are_neighbours(BGZF* fasta, const IndexedContig* previous, const IndexedContig* next) {
  const std::int64_t from = previous ? previous->last_byte : 0;
  const std::string gap = bytes_at(fasta, from, next ? next->first_byte - from : kLongestTitle);
  if (gap.empty() || (previous && std::isalpha(static_cast<unsigned char>(gap[0])) == 0)) {
    return false;
  }
  const std::string_view title = trim(std::string_view(gap).substr(previous ? 1 : 0));
  if (!next) return title.empty();
  return gap.ends_with('\n') && title.find('\n') == title.npos &&
         title.substr(0, title.find_first_of(" \t")) == ">" + next->name;
}

}  // namespace

std::vector<IndexedContig> indexed_contigs(const fs::path& fasta) {
  std::vector<IndexedContig> contigs = read_fai(fasta.string() + ".fai");
  const std::unique_ptr<BGZF, decltype(&bgzf_close)> file(bgzf_open(fasta.c_str(), "r"),
                                                          &bgzf_close);
  if (contigs.empty() || !file) return {};
  if (bgzf_compression(file.get()) != no_compression &&
      (bgzf_compression(file.get()) != bgzf || !has_current_companion(fasta, ".gzi") ||
       bgzf_index_load(file.get(), fasta.c_str(), ".gzi") != 0)) {
    return {};
  }
  // A change to one contig moves all that follow it, so a few hundred places are enough.
  constexpr std::size_t kPlaces = 256;
  for (std::size_t i = 0; i < contigs.size(); i += 1 + contigs.size() / kPlaces) {
    if (!are_neighbours(file.get(), i == 0 ? nullptr : &contigs[i - 1], &contigs[i])) return {};
  }
  if (!are_neighbours(file.get(), &contigs.back(), nullptr)) return {};
  return contigs;
}

}  // namespace ccsflow::bio
