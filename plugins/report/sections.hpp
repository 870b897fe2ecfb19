#pragma once

// The sections that come from other stages' tables. Each is left out if its inputs are.

#include <optional>

#include "ccsflow/context.hpp"
#include "report/content.hpp"

namespace ccsflow::report {

std::optional<bio::HeadingTable> optional_table(const Context& context, const char* input);

std::optional<Section> regions_section(const Context& context);
std::optional<Section> imprinting_section(const Context& context);
std::optional<Section> phasing_section(const Context& context, const std::string& tagged_share);
std::optional<Section> evaluation_section(const Context& context);

}  // namespace ccsflow::report
