#pragma once

#include <deque>
#include <functional>

#include "snv/strand_errors.hpp"

namespace ccsflow::snv {

enum class Platform { kHifi, kNanopore };

struct Variant {
  hts_pos_t position;
  std::string alleles;      ///< the reference base first
  std::vector<int> depths;  ///< for each allele
  int depth;
  Genotype genotype;
  const char* filter;
};

/// Calls the SNVs of one contig from its reads, in order. Only sites at which two reads agree on a
/// mismatch are looked at closely.
class ContigCaller {
 public:
  ContigCaller(std::string bases, Platform platform, std::function<void(const Variant&)> emit);

  void add(bio::Record record);
  void finish() { call_before(HTS_POS_MAX); }

 private:
  struct Read : bio::AlignedRead {
    using AlignedRead::AlignedRead;
    ReadErrors errors;
  };

  void find_mismatches(const bio::AlignedRead& read);
  void call_before(hts_pos_t limit);
  void call_site(hts_pos_t position, const std::array<int, 16>& counts);

  std::string bases_;
  std::vector<std::uint8_t> packed_;  ///< as BAM packs them
  Platform platform_;
  std::function<void(const Variant&)> emit_;
  std::deque<Read> reads_;
  std::vector<hts_pos_t> mismatches_;  ///< position times 16, plus the read's base
  hts_pos_t called_to_ = 0;
};

}  // namespace ccsflow::snv
