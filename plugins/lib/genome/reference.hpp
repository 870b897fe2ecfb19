#pragma once

#include <htslib/faidx.h>

#include <functional>
#include <set>

#include "lib/hts/sorted_reads.hpp"

namespace ccsflow::bio {

/// Calls `visit(name, length)` for each contig until it returns false. An up-to-date index is read
/// in place of the FASTA.
void scan_contigs(const fs::path& fasta,
                  const std::function<bool(const std::string&, hts_pos_t)>& visit);

/// Writes FASTA files as one plain, upper-case, evenly wrapped text with an index beside it. A
/// contig keeps its description only if that alone tells that it is an ALT contig.
void write_plain_fasta(const std::vector<fs::path>& from, const fs::path& to,
                       const std::set<std::string>& left_out = {});

class Reference {
 public:
  /// A FASTA that has no usable index is indexed in `scratch`; nothing is written beside it.
  /// CRAM is decoded against it from here on.
  Reference(const fs::path& fasta, const fs::path& scratch);

  /// The FASTA that has the index beside it.
  const fs::path& indexed_path() const { return indexed_path_; }
  int contig_count() const { return faidx_nseq(index_.get()); }
  const char* contig_name(int contig) const { return faidx_iseq(index_.get(), contig); }
  hts_pos_t contig_length(const std::string& name) const;
  /// In upper case.
  std::string bases(const std::string& contig) const;

  /// Refuses reads whose header has a contig of this reference at another length, or none of them.
  void expect_matching(const SortedReads& reads) const;

 private:
  struct Deleter {
    void operator()(faidx_t* index) const { fai_destroy(index); }
  };

  fs::path path_;
  fs::path indexed_path_ = path_;
  std::unique_ptr<faidx_t, Deleter> index_;
};

/// For a stage that needs its input "reference" only if one of its "reads" is CRAM.
void prepare_for_cram(const Context& context);

/// True for X, Y and the mitochondrion, under their usual names.
bool is_sex_or_mitochondrial(std::string_view contig);
std::string_view without_chr(std::string_view contig);

/// For each contig, whether variants are called on it: (chr)1-22, X and Y in a genome that has
/// exactly 22 numbered chromosomes, and all contigs in any other. Says so if it leaves any out.
std::vector<bool> contigs_to_call(const SortedReads& reads, const Context& context);

}  // namespace ccsflow::bio
