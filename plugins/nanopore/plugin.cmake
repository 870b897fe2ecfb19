shipped_plugin(nanopore PkgConfig::zstd ZLIB::ZLIB PkgConfig::highway PkgConfig::cbc ${CMAKE_DL_LIBS})

include(nanopore/learning/learning.cmake OPTIONAL)
