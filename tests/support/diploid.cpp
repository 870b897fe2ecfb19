#include "tests/support/diploid.hpp"

#include <fstream>
#include <random>

#include "lib/hts/bam.hpp"

namespace ccsflow::test {
namespace {

constexpr std::string_view kLetters = "ACGT";

void add_unmethylated_calls(bam1_t& read) {
  const std::string bases = bio::original_sequence(read);
  std::string skips = "C+m?";
  std::vector<std::uint8_t> likelihoods;
  int skipped = 0;
  for (std::size_t at = bases.find('C'); at != bases.npos; at = bases.find('C', at + 1)) {
    if (bases[at + 1] == 'G') {
      skips += fmt::format(",{}", std::exchange(skipped, 0));
      likelihoods.push_back(5);
    } else {
      ++skipped;
    }
  }
  bio::set_tag(read, "MM", skips + ";");
  bio::set_tag(read, "ML", likelihoods);
}

}  // namespace

Diploid::Diploid(unsigned person) {
  std::mt19937 shared(0);
  while (reference.size() < kLength) reference += kLetters[shared() % 4];
  std::mt19937 own(person);
  for (int position = 125; position < kLength; position += 250) {
    if (own() % 2 == 0) continue;
    const auto kind = own() % 8;
    snvs.push_back({position, other_base(position), {kind < 5, kind >= 3}});
  }
}

Diploid Diploid::child_with(const Diploid& other) const {
  std::map<int, std::array<bool, 2>> inherited;
  for (const Snv& snv : snvs) inherited[snv.position][0] = snv.on_haplotype[0];
  for (const Snv& snv : other.snvs) inherited[snv.position][1] = snv.on_haplotype[1];
  Diploid child = *this;
  child.snvs.clear();
  for (const auto& [position, on] : inherited) {
    if (on[0] || on[1]) child.snvs.push_back({position, other_base(position), on});
  }
  return child;
}

char Diploid::other_base(int position) const {
  return reference.at(static_cast<std::size_t>(position)) == 'A' ? 'T' : 'A';
}

void Diploid::write_fasta(const std::filesystem::path& path) const {
  std::ofstream(path) << ">c1\n" << reference << "\n";
}

void Diploid::write_bam(const std::filesystem::path& path, const Reads& settings) const {
  std::array haplotypes = {reference, reference};
  for (const Snv& snv : snvs) {
    for (const std::size_t i : {0U, 1U}) {
      if (snv.on_haplotype.at(i)) {
        haplotypes.at(i)[static_cast<std::size_t>(snv.position)] = snv.base;
      }
    }
  }
  bio::BamWriter out(
      path,
      bio::parse_header(fmt::format("@HD\tVN:1.6\tSO:coordinate\n@SQ\tSN:c1\tLN:{}\n", kLength)),
      bio::BamWriter::Purpose::kIndexed, 1);
  std::mt19937 random(settings.seed);
  const int count = settings.coverage * (kLength - kReadLength) / kReadLength;
  const std::string qualities(kReadLength, settings.error_rate > 0 ? 15 : 30);
  const std::uint32_t cigar = bam_cigar_gen(kReadLength, BAM_CMATCH);
  for (int i = 0; i < count; ++i) {
    const int start = i * (kLength - kReadLength) / count;
    const std::size_t haplotype =
        static_cast<double>(random() % 1000) < 1000 * settings.second_share ? 1 : 0;
    std::string bases =
        haplotypes.at(haplotype).substr(static_cast<std::size_t>(start), kReadLength);
    for (int errors = 0; errors < settings.error_rate * kReadLength; ++errors) {
      const std::size_t at = random() % kReadLength;
      bases[at] = kLetters[(kLetters.find(bases[at]) + 1 + random() % 3) % 4];
    }
    if (settings.edit) settings.edit(bases, start, i);
    const std::string name = fmt::format("h{}_{}_{}", haplotype + 1, settings.seed, i);
    const bio::Record read = bio::new_record();
    if (bam_set1(read.get(), name.size(), name.data(), random() % 2 == 0 ? 0 : BAM_FREVERSE, 0,
                 start, 60, 1, &cigar, -1, -1, 0, bases.size(), bases.data(), qualities.data(),
                 0) < 0) {
      throw std::bad_alloc();
    }
    add_unmethylated_calls(*read);
    out.write(*read);
  }
  out.close();
}

std::string Diploid::vcf(const std::function<std::string(const Snv&)>& cells,
                         const std::string& header_lines) const {
  std::string text = fmt::format(
      "##fileformat=VCFv4.2\n##contig=<ID=c1,length={}>\n"
      "##FORMAT=<ID=GT,Number=1,Type=String,Description=\"Genotype\">\n{}"
      "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tS\n",
      kLength, header_lines);
  for (const Snv& snv : snvs) {
    text += fmt::format("c1\t{}\t.\t{}\t{}\t50\tPASS\t.\t{}\n", snv.position + 1,
                        reference[static_cast<std::size_t>(snv.position)], snv.base, cells(snv));
  }
  return text;
}

std::string Diploid::unphased(const Snv& snv) {
  return snv.on_haplotype[0] && snv.on_haplotype[1] ? "GT\t1/1" : "GT\t0/1";
}

std::string Diploid::phased_genotype(const Snv& snv, bool swapped) {
  return fmt::format("{:d}|{:d}", snv.on_haplotype[swapped ? 1 : 0],
                     snv.on_haplotype[swapped ? 0 : 1]);
}

}  // namespace ccsflow::test
