#pragma once

#include <htslib/vcf.h>

#include <array>
#include <optional>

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

  bcf_hdr_t* header() const { return header_.get(); }
  bool next();
  bcf1_t& record() const { return *record_; }
  std::string contig() const { return bcf_seqname_safe(header(), record_.get()); }
  /// The sample's genotype as htslib encodes it, if it has two alleles.
  std::optional<std::array<std::int32_t, 2>> genotype() const;
  bool passed() const;
  std::optional<HetSite> het_site() const;

 private:
  fs::path path_;
  HtsFile file_;
  VcfHeader header_;
  VcfRecord record_{bcf_init()};
};

/// By contig, in order of position.
std::map<std::string, std::vector<HetSite>> read_het_sites(const fs::path& vcf);

/// Writes bgzipped VCF and its index.
class VcfWriter {
 public:
  VcfWriter(fs::path path, bcf_hdr_t* header);

  void write(bcf1_t& record);
  void write(std::string line);
  /// The file is whole only once this has returned.
  void close();

 private:
  fs::path path_;
  bcf_hdr_t* header_;
  HtsFile file_;
  VcfRecord parsed_{bcf_init()};
  bool huge_ = false;
};

/// Writes the rest of `in`, whose header may differ from the writer's. Returns how many records.
std::uint64_t copy_records(VcfReader& in, VcfWriter& out);

/// A header for one sample, with GT defined and the further `lines`.
VcfHeader make_vcf_header(const std::string& sample, const std::vector<std::string>& lines);
/// A copy of a one-sample header with another name for the sample.
VcfHeader renamed_header(bcf_hdr_t* header, const std::string& sample);
inline std::string contig_line(const std::string& name, std::int64_t length) {
  return fmt::format("##contig=<ID={},length={}>", name, length);
}
inline constexpr const char* kPhaseSetLine =
    R"(##FORMAT=<ID=PS,Number=1,Type=Integer,Description="Phase set">)";

}  // namespace ccsflow::bio
