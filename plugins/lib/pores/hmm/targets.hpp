#pragma once

// Included before foreach_target.h by each file that Highway compiles once per instruction set.
// These files fuse no multiplication with an addition, so all sets give the same numbers.

#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
