#pragma once

#include "lib/mods/call_store.hpp"
#include "report/content.hpp"

namespace ccsflow::report {

/// The length at which the longer items reach `share` of the total.
double length_at_share(const bio::Histogram& lengths, double share);

/// One sample's reads and calls, and what the store and the stage's "skipped" files left out.
Section reads_section(const bio::CallStore& store, const Context& context);

}  // namespace ccsflow::report
