#pragma once

#include "catalog/assets.hpp"
#include "catalog/plugins.hpp"
#include "catalog/tools.hpp"

namespace ccsflow {

/// Everything outside a workflow that its steps can name.
struct Catalog {
  Plugins plugins;
  Tools tools;
  Assets assets;
};

}  // namespace ccsflow
