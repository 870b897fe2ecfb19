#include "snv/caller.hpp"

#include <algorithm>
#include <cmath>

namespace ccsflow::snv {
namespace {

constexpr int kLeastMapq = 5;
constexpr std::int32_t kShortestRead = 16;  // lets whole words be read anywhere in SEQ
constexpr hts_pos_t kWindow = 20'000;
constexpr int kLeastSupport = 2;
constexpr double kLeastCandidateShare = 0.1;
constexpr double kLeastPassingQuality = 3;

constexpr double kLeastObservedShare = 0.4;

/// True if so few reads show an allele that it cannot be one of two haplotypes'.
bool is_too_rare(int count, std::size_t depth) {
  constexpr double kLeastShare = 0.18;
  constexpr double kDeviations = 2.8;
  const auto reads = static_cast<double>(depth);
  return count < kLeastShare * reads && count < (reads - kDeviations * std::sqrt(reads)) / 2;
}

/// Fifteen or sixteen bases from any position, the first in the top bits.
std::uint64_t bases_from(const std::uint8_t* packed, hts_pos_t position) {
  return bio::load_bases(packed + position / 2) << (position % 2 * 4);
}

}  // namespace

ContigCaller::ContigCaller(std::string bases, Platform platform,
                           std::function<void(const Variant&)> emit)
    : bases_(std::move(bases)),
      packed_(bases_.size() / 2 + sizeof(std::uint64_t) + 1),
      platform_(platform),
      emit_(std::move(emit)) {
  for (std::size_t i = 0; i < bases_.size(); ++i) {
    packed_[i / 2] |= static_cast<std::uint8_t>(
        seq_nt16_table[static_cast<unsigned char>(bases_[i])] << (i % 2 == 0 ? 4 : 0));
  }
}

void ContigCaller::add(bio::Record record) {
  if (!bio::is_evidence(*record) || record->core.qual < kLeastMapq ||
      record->core.l_qseq < kShortestRead) {
    return;
  }
  if (record->core.pos >= called_to_ + kWindow) call_before(record->core.pos);
  Read& read = reads_.emplace_back(std::move(record));
  find_mismatches(read);
  if (platform_ == Platform::kNanopore) read.errors = measure_errors(read, bases_);
}

void ContigCaller::find_mismatches(const bio::AlignedRead& read) {
  constexpr hts_pos_t kStride = 15;
  const std::uint8_t* packed = bam_get_seq(&read.record());
  for (const bio::Block& block : read.blocks()) {
    const hts_pos_t length =
        std::min<hts_pos_t>(block.length, std::ssize(bases_) - block.reference);
    for (hts_pos_t done = 0; done < length; done += kStride) {
      const std::uint64_t word = bases_from(packed, block.query + done);
      const std::uint64_t in_block = ~std::uint64_t{0}
                                     << (64 - 4 * std::min(kStride, length - done));
      const std::uint64_t differences =
          (word ^ bases_from(packed_.data(), block.reference + done)) & in_block;
      for (std::uint64_t marks = bio::nonzero_bases(differences); marks != 0; marks &= marks - 1) {
        const int bit = std::countr_zero(marks);
        mismatches_.push_back((block.reference + done + 15 - bit / 4) * 16 +
                              static_cast<hts_pos_t>(word >> bit & 15U));
      }
    }
  }
}

void ContigCaller::call_before(hts_pos_t limit) {
  const auto complete = std::partition(mismatches_.begin(), mismatches_.end(),
                                       [limit](hts_pos_t entry) { return entry / 16 >= limit; });
  std::sort(complete, mismatches_.end());
  for (auto next = complete; next != mismatches_.end();) {
    const hts_pos_t position = *next / 16;
    std::array<int, 16> counts{};
    const auto first = next;
    for (; next != mismatches_.end() && *next / 16 == position; ++next) {
      ++counts.at(static_cast<std::size_t>(*next % 16));
    }
    if (next - first >= kLeastSupport) call_site(position, counts);
  }
  mismatches_.erase(complete, mismatches_.end());
  std::erase_if(reads_, [limit](const bio::AlignedRead& read) { return read.end() <= limit; });
  called_to_ = limit;
}

void ContigCaller::call_site(hts_pos_t position, const std::array<int, 16>& counts) {
  std::string alleles(1, bases_[static_cast<std::size_t>(position)]);
  if (!std::strchr("ACGT", alleles[0])) return;
  const auto spanning =
      static_cast<double>(std::ranges::count_if(reads_, [position](const bio::AlignedRead& read) {
        return read.start() <= position && position < read.end();
      }));
  for (const std::size_t code : {1U, 2U, 4U, 8U}) {
    if (counts.at(code) >= std::max<double>(kLeastSupport, kLeastCandidateShare * spanning)) {
      alleles += seq_nt16_str[code];
    }
  }
  if (alleles.size() == 1) return;

  std::vector<bio::Observation> observations;
  std::vector<int> depths(alleles.size());
  StrandDepths by_strand{depths, depths};
  double mismatch_rates = 0;
  for (const Read& read : reads_) {
    bio::Observation seen = read.observe(bases_, position, alleles);
    if (seen.allele < 0) continue;
    seen.quality = std::min<int>(seen.quality, read.record().core.qual);
    observations.push_back(seen);
    ++depths[static_cast<std::size_t>(seen.allele)];
    mismatch_rates += read.errors.mismatch_rate;
    if (seen.quality < read.errors.least_quality) continue;
    ++by_strand.at(bam_is_rev(&read.record()) ? 1 : 0)[static_cast<std::size_t>(seen.allele)];
  }
  const auto observed = static_cast<double>(observations.size());
  Genotype genotype = platform_ == Platform::kNanopore
                          ? genotype_by_strand(by_strand, mismatch_rates / std::max(1.0, observed))
                          : best_genotype(observations, static_cast<int>(alleles.size()));
  if (genotype.alleles[1] == 0) return;
  if (genotype.alleles[0] == 0 && is_too_rare(depths[0], observations.size())) {
    genotype.alleles[0] = genotype.alleles[1];
  }

  Variant variant{position, alleles.substr(0, 1), {depths[0]}, static_cast<int>(spanning), genotype,
                  "PASS"};
  for (int& allele : variant.genotype.alleles) {
    const auto index = static_cast<std::size_t>(allele);
    if (is_too_rare(depths[index], observations.size())) variant.filter = "Imbalance";
    // In a repeat, realignment can slide a neighbour's variant onto a site that few reads have it
    // at.
    if (index > 0 &&
        2 * counts.at(seq_nt16_table[static_cast<unsigned char>(alleles[index])]) < depths[index]) {
      variant.filter = "Shifted";
    }
    if (variant.alleles.find(alleles[index]) == std::string::npos) {
      variant.alleles += alleles[index];
      variant.depths.push_back(depths[index]);
    }
    allele = static_cast<int>(variant.alleles.find(alleles[index]));
  }
  if (genotype.quality < kLeastPassingQuality || observed < kLeastObservedShare * spanning) {
    variant.filter = "LowQual";
  }
  emit_(variant);
}

}  // namespace ccsflow::snv
