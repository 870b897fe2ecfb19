#include "lib/mods/read_summary.hpp"

#include <functional>

namespace ccsflow::bio {

std::uint64_t ReadSummary::usable_calls() const {
  return count(Outcome::kCanonical) + count(Outcome::kMethylated) +
         count(Outcome::kHydroxymethylated) + count(Outcome::kOtherModification);
}

void ReadSummary::add(const ReadSummary& other) {
  using S = ReadSummary;
  for (const auto total : {&S::reads, &S::bases, &S::mapped, &S::tagged, &S::with_calls,
                           &S::without_calls, &S::other_haplotypes, &S::calls_off_sites}) {
    this->*total += other.*total;
  }
  for (const auto& [length, number] : other.lengths) lengths[length] += number;
  for (const auto& [reason, number] : other.skipped) skipped[reason] += number;
  std::ranges::transform(outcomes, other.outcomes, outcomes.begin(), std::plus());
  std::ranges::transform(likelihoods, other.likelihoods, likelihoods.begin(), std::plus());
  has_hydroxy = has_hydroxy || other.has_hydroxy;
  uncounted.insert(other.uncounted.begin(), other.uncounted.end());
}

}  // namespace ccsflow::bio
