#pragma once

#include <cstdio>
#include <limits>
#include <string>

#include "ccsflow/refusal.hpp"

namespace ccsflow::bio {

/// A run of whole contigs, by their place in the reference. No result depends on another contig, so
/// shards give together exactly what one task would.
struct Shard {
  static constexpr const char* kAll = "all";

  int first = 0;
  int last = std::numeric_limits<int>::max();

  /// "all", or "FIRST-LAST" counted from 1.
  static Shard parse(const std::string& text) {
    if (text == kAll) return {};
    Shard shard;
    if (std::sscanf(text.c_str(), "%d-%d", &shard.first, &shard.last) != 2 || shard.first < 1 ||
        shard.last < shard.first) {
      throw Refusal("'" + text + "' is not a shard such as 3-7");
    }
    return {shard.first - 1, shard.last - 1};
  }

  bool is_all() const { return last == Shard{}.last; }
  bool holds(int contig) const { return is_all() || (contig >= first && contig <= last); }
};

}  // namespace ccsflow::bio
