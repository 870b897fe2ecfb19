#pragma once

#include <htslib/vcf.h>

#include <array>
#include <optional>
#include <set>

#include "lib/hts/bam.hpp"

namespace ccsflow::bio {

struct VcfDeleter {
  void operator()(bcf_hdr_t* header) const { bcf_hdr_destroy(header); }
  void operator()(bcf1_t* record) const { bcf_destroy(record); }
};
using VcfHeader = std::unique_ptr<bcf_hdr_t, VcfDeleter>;
using VcfRecord = std::unique_ptr<bcf1_t, VcfDeleter>;

/// A heterozygous SNV that passed its filters.
struct HetSite {
  hts_pos_t position;
  std::array<char, 2> bases;  ///< in the order of the genotype: haplotypes 1 and 2, if phased
  std::optional<std::int64_t> phase_set;
};

/// Reads one sample of a VCF or BCF. A truncated or malformed one is refused.
class VcfReader {
 public:
  /// Of several samples, the one named `sample` is read.
  explicit VcfReader(fs::path path, const std::string& sample = "");

  const fs::path& path() const { return path_; }
  bcf_hdr_t* header() const { return header_.get(); }
  bool next();
  bcf1_t& record() const { return *record_; }
  std::string contig() const { return bcf_seqname_safe(header(), record_.get()); }
  /// The sample's genotype as htslib encodes it, if it has two alleles.
  std::optional<std::array<std::int32_t, 2>> genotype() const;
  /// The sample's values of a FORMAT field; none if it is absent or of another type.
  std::vector<std::int32_t> integers(const char* tag) const;
  bool has_filter(std::string name) const;
  bool passed() const { return has_filter("PASS"); }
  /// The set of a phased heterozygous genotype. Sets that the file tells apart get different
  /// numbers: their own if PS is a number, and otherwise the position of their first record.
  std::optional<std::int32_t> phase_set() const { return phase_set_; }
  /// The two bases of a diploid genotype that passed, if it is that of an SNV.
  std::optional<std::array<char, 2>> snv_bases() const;
  std::optional<HetSite> het_site() const;

 private:
  /// The phase sets met so far on one contig.
  struct PhaseSets {
    std::map<std::string, std::int32_t> by_name;
    std::set<std::int32_t> numbers;
  };

  std::optional<std::int32_t> find_phase_set();

  fs::path path_;
  HtsFile file_;
  VcfHeader header_;
  VcfRecord record_{bcf_init()};
  std::map<int, PhaseSets> phase_sets_;
  std::optional<std::int32_t> phase_set_;
};

/// By contig, in order of position.
using HetSites = std::map<std::string, std::vector<HetSite>>;
HetSites read_het_sites(const fs::path& vcf);
/// Adds the reader's record if it is such a site. Refuses one that is out of order.
void add_het_site(const VcfReader& vcf, HetSites& sites);

/// Writes bgzipped VCF and its index.
class VcfWriter {
 public:
  /// PS is declared as an integer, whatever `header` says of it.
  VcfWriter(fs::path path, const bcf_hdr_t* header);

  /// Writes the reader's record, with `phase_set` in place of any PS that it has. The reader's
  /// header may differ from the writer's.
  void write(const VcfReader& from, std::optional<std::int64_t> phase_set);
  void write(const VcfReader& from) { write(from, from.phase_set()); }
  void write(std::string line);
  /// The file is whole only once this has returned.
  void close();

 private:
  fs::path path_;
  VcfHeader header_;
  HtsFile file_;
  VcfRecord parsed_{bcf_init()};
  bool huge_ = false;
};

/// Writes the rest of `in`, and returns how many records.
std::uint64_t copy_records(VcfReader& in, VcfWriter& out);

/// A header for one sample, with GT defined and the further `lines`.
VcfHeader make_vcf_header(const std::string& sample, const std::vector<std::string>& lines);
/// A copy of a one-sample header with another name for the sample.
VcfHeader renamed_header(bcf_hdr_t* header, const std::string& sample);
inline std::string contig_line(const std::string& name, std::int64_t length) {
  return fmt::format("##contig=<ID={},length={}>", name, length);
}

}  // namespace ccsflow::bio
