#include "execute/retry.hpp"

namespace ccsflow {

std::optional<Attempt> next_attempt(const Attempt& failed, const Record& record,
                                    Executor& executor) {
  constexpr std::uint64_t kMinMemory = std::uint64_t{512} << 20U;
  if (failed.number > failed.step->retries) return std::nullopt;
  Attempt next = failed;
  ++next.number;
  bool promising = failed.step->retry_any_failure;
  switch (record.outcome) {
    case Outcome::kOutOfMemory:
      next.resources.memory =
          2 * std::max({failed.resources.memory, record.usage.peak_resident, kMinMemory});
      // Worth a try even at the limit: the kernel may have killed it for a neighbour's sake.
      promising = true;
      break;
    case Outcome::kOutOfTime:
      next.resources.time *= 2;
      promising =
          executor.fit(next.resources, placement_of(*failed.step)).time > failed.resources.time;
      break;
    case Outcome::kLost:
    case Outcome::kStopped:
      promising = true;
      break;
    case Outcome::kRefused:
      promising = false;
      break;
    default:
      break;
  }
  next.resources = executor.fit(next.resources, placement_of(*failed.step));
  return promising ? std::optional(next) : std::nullopt;
}

}  // namespace ccsflow
