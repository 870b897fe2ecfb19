#pragma once

#include "lib/hts/vcf.hpp"

namespace ccsflow::bio {

/// Counts a VCF's records by what keeps them from being phased, to say why none can be.
class GenotypeCensus {
 public:
  void add(const VcfReader& vcf);

  bool has_usable_site() const { return usable_ > 0; }
  /// Such as "of 66 variants, 6 are filtered out, 60 are homozygous".
  std::string describe() const;

 private:
  std::uint64_t records_ = 0;
  std::uint64_t usable_ = 0;
  std::map<std::string_view, std::uint64_t> unusable_;
};

}  // namespace ccsflow::bio
