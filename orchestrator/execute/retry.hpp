#pragma once

#include "execute/executor.hpp"
#include "execute/ready_queue.hpp"

namespace ccsflow {

/// The next attempt after a failure, if one is allowed and could end differently. Running out of
/// memory or time doubles that amount, as far as the executor allows.
std::optional<Attempt> next_attempt(const Attempt& failed, const Record& record,
                                    Executor& executor);

}  // namespace ccsflow
