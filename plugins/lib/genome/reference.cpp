#include "lib/genome/reference.hpp"

#include <algorithm>
#include <set>

#include "ccsflow/table.hpp"
#include "lib/base/text_file.hpp"
#include "lib/genome/alt_contigs.hpp"
#include "lib/genome/fasta_index.hpp"
#include "lib/genome/genome_memo.hpp"

namespace ccsflow::bio {
namespace {

/// `begin(name, title)` starts a contig and returns false to stop; `add(bases)` continues it.
template <typename Begin, typename Add>
void read_fasta(const fs::path& fasta, const Begin& begin, const Add& add) {
  LineReader lines(fasta);
  std::string name;
  std::int64_t length = 0;
  const auto end_contig = [&] {
    if (name.empty() || std::exchange(length, 0) > 0) return;
    lines.reject_line("the contig {} has no bases", name);
  };
  while (const auto raw = lines.next()) {
    const std::string_view line = trim(*raw);
    if (line.empty()) continue;
    if (line[0] == '>') {
      const std::string_view title = trim(line.substr(1));
      if (title.empty()) lines.reject_line("a contig has no name");
      end_contig();
      name = title.substr(0, title.find_first_of(" \t"));
      if (name.starts_with('#') || name.find(',') != name.npos) {
        lines.reject_line(
            "VCF and BED cannot hold the contig name {}: rename it without a comma or a leading #",
            name);
      }
      if (!begin(name, title, lines)) return;
    } else if (name.empty()) {
      break;
    } else if ((length += std::ssize(line)) > std::numeric_limits<std::int32_t>::max()) {
      lines.reject_line("the contig {} is over BAM's limit of 2,147,483,647 bases", name);
    } else {
      add(line, lines);
    }
  }
  if (name.empty()) reject(fasta, "it is not FASTA: it does not start with '>'");
  end_contig();
}

void to_upper(std::span<char> bases) {
  for (char& base : bases) base = static_cast<char>(base >= 'a' ? base - ('a' - 'A') : base);
}

}  // namespace

void scan_contigs(const fs::path& fasta,
                  const std::function<bool(const std::string&, hts_pos_t)>& visit) {
  if (const std::vector<IndexedContig> contigs = indexed_contigs(fasta); !contigs.empty()) {
    for (const IndexedContig& contig : contigs) {
      if (!visit(contig.name, contig.length)) break;
    }
    return;
  }
  std::string name;
  hts_pos_t length = 0;
  bool wanted = true;
  read_fasta(
      fasta,
      [&](std::string next, std::string_view, const LineReader&) {
        wanted = name.empty() || visit(name, std::exchange(length, 0));
        name = std::move(next);
        return wanted;
      },
      [&](std::string_view bases, const LineReader&) { length += std::ssize(bases); });
  if (wanted) visit(name, length);
}

void write_plain_fasta(const std::vector<fs::path>& from, const fs::path& to,
                       const std::set<std::string>& left_out) {
  constexpr std::size_t kWidth = 60;
  TextWriter out(to);
  std::set<std::string> names;
  std::string pending;
  bool wanted = true;
  const auto flush = [&](bool all) {
    to_upper(pending);
    std::string_view rest = pending;
    for (; rest.size() >= kWidth || (all && !rest.empty());
         rest.remove_prefix(std::min(kWidth, rest.size()))) {
      out.write(rest.substr(0, kWidth));
      out.write("\n");
    }
    pending = std::string(rest);
  };
  for (const fs::path& file : from) {
    read_fasta(
        file,
        [&](const std::string& name, std::string_view title, const LineReader& lines) {
          flush(true);
          if (!names.insert(name).second) lines.reject_line("there are two contigs named {}", name);
          wanted = !left_out.contains(name);
          if (wanted) {
            out.print(">{}\n", is_alt_contig(title) && !is_alt_contig(name) ? title : name);
          }
          return true;
        },
        [&](std::string_view bases, const LineReader& lines) {
          const auto is_letter = [](char c) {
            return static_cast<unsigned>((c | 0x20) - 'a') < 26;
          };
          if (!std::ranges::all_of(bases, is_letter)) {
            lines.reject_line("this is not a line of bases");
          }
          if (wanted && pending.append(bases).size() > 1U << 16U) flush(false);
        });
  }
  flush(true);
  out.close();
  check_write(fai_build(to.c_str()) == 0, to.string() + ".fai");
}

Reference::Reference(const fs::path& fasta, const fs::path& scratch) : path_(fasta) {
  if (!indexed_contigs(fasta).empty()) index_.reset(fai_load3(fasta.c_str(), nullptr, nullptr, 0));
  if (!index_) {
    indexed_path_ = scratch / "reference.fa";
    write_plain_fasta({fasta}, indexed_path_);
    index_.reset(fai_load3(indexed_path_.c_str(), nullptr, nullptr, 0));
  }
  if (!index_) reject(fasta, "it cannot be indexed");
  set_cram_reference(indexed_path_);
}

void prepare_for_cram(const Context& context) {
  const auto is_cram = [](const fs::path& path) {
    const HtsFile file(hts_open(path.c_str(), "r"));
    return file && file->format.format == cram;
  };
  const auto fasta = context.optional_input("reference");
  if (!fasta || std::ranges::none_of(context.inputs("reads"), is_cram)) return;
  if (!indexed_contigs(*fasta).empty()) {
    const Reference loaded(*fasta, context.scratch());
    return;
  }
  const GenomeMemo copy(context, ".fa");
  if (!copy.is_made()) {
    write_plain_fasta({*fasta}, copy.path());
    copy.set_made();
  }
  set_cram_reference(copy.path());
}

hts_pos_t Reference::contig_length(const std::string& name) const {
  return faidx_seq_len(index_.get(), name.c_str());
}

std::string Reference::bases(const std::string& contig) const {
  if (contig_length(contig) < 0) {
    reject(path_, "it has no contig {}, to which reads are aligned", contig);
  }
  hts_pos_t length = 0;
  const std::unique_ptr<char, decltype(&std::free)> fetched(
      faidx_fetch_seq64(index_.get(), contig.c_str(), 0, HTS_POS_MAX, &length), &std::free);
  if (!fetched || length != contig_length(contig)) {
    reject(path_, "it does not match its index at {}", contig);
  }
  std::string bases(fetched.get(), static_cast<std::size_t>(length));
  to_upper(bases);
  return bases;
}

void Reference::expect_matching(const SortedReads& reads) const {
  bool shared = false;
  for (int contig = 0; contig < reads.contig_count(); ++contig) {
    const std::string name = reads.contig_name(contig);
    const hts_pos_t length = contig_length(name);
    shared = shared || length >= 0;
    if (length >= 0 && length != reads.contig_length(contig)) {
      reject(reads.path(), "it is aligned to another reference: {} has {} bases there and {} in {}",
             name, reads.contig_length(contig), length, path_.string());
    }
  }
  if (!shared) {
    reject(reads.path(), "it is aligned to another reference: none of its contigs is in {}",
           path_.string());
  }
}

}  // namespace ccsflow::bio
