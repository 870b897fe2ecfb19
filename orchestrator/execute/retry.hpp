#pragma once

#include "execute/ready_queue.hpp"

namespace ccsflow {

/// The next attempt after a failure, if one is allowed and could end differently. Running out of
/// memory or time doubles that amount, within `limit`.
std::optional<Attempt> next_attempt(const Attempt& failed, const Record& record,
                                    const Resources& limit);

}  // namespace ccsflow
