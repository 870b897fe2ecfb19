#include "lib/mods/site_judge.hpp"

#include <cmath>

namespace ccsflow::bio {

// A likelihood ratio between binomial models. A CpG on one or both haplotypes shows in 45% or 90%
// of the reads, since some lose it to errors of their own. One made by errors shows at the rate of
// an error-prone context. Errors can also be far more common than that, but then on one strand
// only.
bool is_real_cpg(ByStrand showing, ByStrand covering, bool nanopore) {
  constexpr double kHeterozygous = 0.45;
  constexpr double kHomozygous = 0.9;
  constexpr double kOddsOverErrors = 100;  // more than any one read can give
  constexpr double kOddsForOneStrand = 20;
  const double error = nanopore ? 0.05 : 0.01;
  const auto log_likelihood = [&](std::size_t strand, double rate) {
    return showing.at(strand) * std::log(rate) +
           (covering.at(strand) - showing.at(strand)) * std::log1p(-rate);
  };
  const auto at_rates = [&](double forward, double reverse) {
    return log_likelihood(0, forward) + log_likelihood(1, reverse);
  };
  const double real =
      std::max(at_rates(kHeterozygous, kHeterozygous), at_rates(kHomozygous, kHomozygous));
  const double one_strand =
      std::max({at_rates(kHeterozygous, error), at_rates(kHomozygous, error),
                at_rates(error, kHeterozygous), at_rates(error, kHomozygous)});
  return real - at_rates(error, error) >= std::log(kOddsOverErrors) &&
         one_strand - real < std::log(kOddsForOneStrand);
}

bool SiteJudge::lacks_cpg(std::int64_t position) const {
  const auto is_known = [](char c) { return c == 'A' || c == 'C' || c == 'G' || c == 'T'; };
  const char first = base(position);
  const char second = base(position + 1);
  return (is_known(first) && first != 'C') || (is_known(second) && second != 'G');
}

void SiteJudge::add(const PlacedRead& read) {
  if (rules_.options.refsites_only) return;
  spans_.push_back({read.start, read.end, read.reverse});
  std::int64_t previous = -1;  // a duplex read has two calls at a site
  for (const PlacedCall& call : read.calls) {
    if (call.position != previous && !is_reference_cpg(call.position)) {
      ++candidates_[call.position].at(read.reverse ? 1 : 0);
    }
    previous = call.position;
  }
}

bool SiteJudge::accepts(std::uint32_t position, ByStrand showing) const {
  if (rules_.options.as_ccsmeth() || !lacks_cpg(position)) return true;
  if (showing[0] + showing[1] < 2) return false;  // most candidates, and never enough
  ByStrand covering{};
  for (const Span& span : spans_) {
    if (span.start <= position && position < span.end) ++covering.at(span.reverse ? 1 : 0);
  }
  return is_real_cpg(showing, covering, rules_.nanopore);
}

void SiteJudge::settle(std::int64_t limit) {
  const auto earlier = std::ssize(sites_);
  for (const std::int64_t end = std::min(limit, std::ssize(bases_) - 1); settled_ < end;
       ++settled_) {
    // One comparison, which is seldom true, costs less than a test for C that often is.
    if (std::memcmp(bases_.data() + settled_, "CG", 2) == 0) {
      sites_.push_back(static_cast<std::uint32_t>(settled_));
    }
  }
  const auto of_reference = std::ssize(sites_);
  while (!candidates_.empty() && candidates_.begin()->first < limit) {
    const auto candidate = candidates_.extract(candidates_.begin());
    if (accepts(candidate.key(), candidate.mapped())) sites_.push_back(candidate.key());
  }
  std::inplace_merge(sites_.begin() + earlier, sites_.begin() + of_reference, sites_.end());
  std::erase_if(spans_, [limit](const Span& span) { return span.end <= limit; });
}

std::span<const std::uint32_t> SiteJudge::sites(std::int64_t first, std::int64_t end) const {
  return {std::ranges::lower_bound(sites_, first),
          std::ranges::lower_bound(sites_, std::max(first, end))};
}

}  // namespace ccsflow::bio
