#pragma once

#include "lib/hts/shard.hpp"
#include "lib/mods/call_store.hpp"
#include "lib/mods/site_options.hpp"

namespace ccsflow::bio {

/// Writes the store of one shard of a stage's "reads". Its "reference" may be left out.
void build_store(const Context& context, const SiteOptions& options, Shard shard,
                 const fs::path& store);

/// The input of a stage that reads calls. A stage that is run alone may be given the reads.
inline constexpr Input kCallsInput =
    files("reads", "The call stores from pileup.store, or an aligned, sorted BAM");

/// Opens a stage's kCallsInput. BAMs first become a store in the scratch folder, under the stage's
/// kSiteOptionsParameter.
CallStore open_calls(const Context& context);

/// Refuses a whole sample's store if nothing in it counts.
void expect_usable_calls(const CallStore& store, const fs::path& blamed);

}  // namespace ccsflow::bio
