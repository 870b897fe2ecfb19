#pragma once

#include "lib/mods/call_store.hpp"

namespace ccsflow::imprinting {

/// Whether a position of X is pseudoautosomal, in GRCh38 or CHM13, which are known by X's length.
inline bool is_pseudoautosomal(const bio::StoredContig& x, std::int64_t position) {
  constexpr std::int64_t kGrch38Length = 156'040'895;
  constexpr std::int64_t kChm13Length = 154'259'566;
  return (x.length == kGrch38Length && (position < 2'781'479 || position >= 155'701'382)) ||
         (x.length == kChm13Length && (position < 2'394'410 || position >= 153'925'834));
}

}  // namespace ccsflow::imprinting
