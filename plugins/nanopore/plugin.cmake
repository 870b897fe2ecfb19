shipped_plugin(nanopore PkgConfig::zstd ZLIB::ZLIB PkgConfig::highway ${CMAKE_DL_LIBS})
# Loops are left to the vectoriser, and fused arithmetic would differ between processors. Highway
# can compile only one file for several instruction sets in each translation unit.
set_source_files_properties(nanopore/hmm/banded.cpp nanopore/hmm/events.cpp nanopore/hmm/forward.cpp
  PROPERTIES COMPILE_OPTIONS "-O3;-ffp-contract=off;-fno-math-errno;-fno-trapping-math"
             SKIP_UNITY_BUILD_INCLUSION ON)

include(nanopore/learning/learning.cmake)
