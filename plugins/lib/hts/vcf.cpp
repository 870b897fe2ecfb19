#include "lib/hts/vcf.hpp"

#include <htslib/kstring.h>
#include <htslib/tbx.h>

#include <algorithm>

namespace ccsflow::bio {
namespace {

std::vector<std::int32_t> sample_values(bcf_hdr_t* header, bcf1_t* record, const char* tag) {
  void* values = nullptr;
  int room = 0;
  const int count = bcf_get_format_values(header, record, tag, &values, &room, BCF_HT_INT);
  const std::unique_ptr<void, decltype(&std::free)> owner(values, &std::free);
  const auto* first = static_cast<const std::int32_t*>(values);
  return {first, first + std::max(count, 0)};
}

}  // namespace

VcfReader::VcfReader(fs::path path, const std::string& sample)
    : path_(std::move(path)), file_(hts_open(path_.c_str(), "r")) {
  if (!file_ || hts_get_format(file_.get())->category != variant_data) {
    reject(path_, "it is not a VCF file");
  }
  if (hts_check_EOF(file_.get()) == 0) {
    reject(path_, "it is truncated: its end-of-file marker is missing");
  }
  header_.reset(bcf_hdr_read(file_.get()));
  if (!header_) reject(path_, "its header is malformed");
  const int samples = bcf_hdr_nsamples(header());
  if (samples == 1) return;
  if (sample.empty() || bcf_hdr_id2int(header(), BCF_DT_SAMPLE, sample.c_str()) < 0 ||
      bcf_hdr_set_samples(header(), sample.c_str(), 0) != 0 || bcf_hdr_nsamples(header()) != 1) {
    reject(path_, "it has {} samples, and must have one{}", samples,
           sample.empty() ? "" : ", or one named " + sample);
  }
}

bool VcfReader::next() {
  const int status = bcf_read(file_.get(), header(), record_.get());
  if (status < -1 || (status == 0 && bcf_unpack(record_.get(), BCF_UN_ALL) != 0)) {
    reject(path_, "it has a malformed record, or is truncated");
  }
  return status == 0;
}

std::optional<std::array<std::int32_t, 2>> VcfReader::genotype() const {
  const std::vector<std::int32_t> alleles = sample_values(header(), record_.get(), "GT");
  const auto known = [&](std::int32_t allele) {
    return allele > 0 && bcf_gt_allele(allele) >= 0 && bcf_gt_allele(allele) < record_->n_allele;
  };
  if (alleles.size() != 2 || !known(alleles[0]) || !known(alleles[1])) return std::nullopt;
  return std::array{alleles[0], alleles[1]};
}

bool VcfReader::passed() const {
  std::string pass = "PASS";
  return bcf_has_filter(header(), record_.get(), pass.data()) == 1;
}

std::optional<HetSite> VcfReader::het_site() const {
  const auto alleles = genotype();
  if (!alleles || !passed()) return std::nullopt;
  HetSite site{record_->pos, {}, std::nullopt};
  for (const std::size_t i : {0U, 1U}) {
    const std::string_view allele = record_->d.allele[bcf_gt_allele(alleles->at(i))];
    site.bases.at(i) = static_cast<char>(std::toupper(static_cast<unsigned char>(allele[0])));
    if (allele.size() != 1 || std::strlen(record_->d.allele[0]) != 1 ||
        !std::strchr("ACGT", site.bases.at(i))) {
      return std::nullopt;
    }
  }
  if (site.bases[0] == site.bases[1]) return std::nullopt;
  if (bcf_gt_is_phased((*alleles)[1])) {
    // Phased genotypes without PS form one set for the contig.
    const std::vector<std::int32_t> set = sample_values(header(), record_.get(), "PS");
    site.phase_set = set.empty() || set[0] == bcf_int32_missing ? 1 : set[0];
  }
  return site;
}

std::map<std::string, std::vector<HetSite>> read_het_sites(const fs::path& vcf) {
  std::map<std::string, std::vector<HetSite>> sites;
  for (VcfReader reader(vcf); reader.next();) {
    const auto site = reader.het_site();
    if (!site) continue;
    std::vector<HetSite>& contig = sites[reader.contig()];
    if (!contig.empty() && site->position < contig.back().position) {
      reject(vcf, "it is not sorted, at {}:{}", reader.contig(), site->position + 1);
    }
    if (contig.empty() || site->position > contig.back().position) contig.push_back(*site);
  }
  return sites;
}

VcfWriter::VcfWriter(fs::path path, bcf_hdr_t* header)
    : path_(std::move(path)), header_(header), file_(hts_open(path_.c_str(), "wz")) {
  check_write(file_ && bcf_hdr_write(file_.get(), header_) == 0, path_);
}

void VcfWriter::write(bcf1_t& record) {
  huge_ = huge_ || record.pos + record.rlen >= kLongestClassicIndex;
  check_write(bcf_write(file_.get(), header_, &record) == 0, path_);
}

void VcfWriter::write(std::string line) {
  constexpr std::size_t kParserSlack = 8;  // htslib pads the line in place
  const std::size_t length = line.size();
  line.append(kParserSlack, '\0');
  kstring_t text{length, line.size(), line.data()};
  if (vcf_parse(&text, header_, parsed_.get()) != 0) {
    throw std::logic_error("a VCF record is malformed");
  }
  write(*parsed_);
}

void VcfWriter::close() {
  check_write(hts_close(file_.release()) == 0, path_);
  check_write(tbx_index_build(path_.c_str(), huge_ ? kCsiShift : 0, &tbx_conf_vcf) == 0,
              path_.string() + ".tbi");
}

std::uint64_t copy_records(VcfReader& in, VcfWriter& out) {
  std::uint64_t count = 0;
  for (; in.next(); ++count) {
    kstring_t line{};
    const bool formatted = vcf_format(in.header(), &in.record(), &line) == 0;
    const std::unique_ptr<char, decltype(&std::free)> owner(line.s, &std::free);
    if (!formatted) throw Refusal("a VCF record is malformed");
    out.write(std::string(line.s, line.l - 1));
  }
  return count;
}

VcfHeader renamed_header(bcf_hdr_t* header, const std::string& sample) {
  VcfHeader copy(bcf_hdr_subset(header, 0, nullptr, nullptr));
  if (!copy || bcf_hdr_add_sample(copy.get(), sample.c_str()) != 0 ||
      bcf_hdr_sync(copy.get()) != 0) {
    throw Refusal("the sample's name is not allowed in VCF");
  }
  return copy;
}

VcfHeader make_vcf_header(const std::string& sample, const std::vector<std::string>& lines) {
  VcfHeader header(bcf_hdr_init("w"));
  bool valid =
      bcf_hdr_append(header.get(),
                     R"(##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">)") == 0;
  for (const std::string& line : lines) {
    valid = valid && bcf_hdr_append(header.get(), line.c_str()) == 0;
  }
  if (!valid || bcf_hdr_sync(header.get()) != 0) {
    throw Refusal("a contig's name is not allowed in VCF");
  }
  return renamed_header(header.get(), sample);
}

}  // namespace ccsflow::bio
