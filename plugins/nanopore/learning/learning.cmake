add_subdirectory(nanopore/torch)

# CBC brings in BLAS, which would slow every start and fix its threads before LibTorch is loaded.
set(solver ${CMAKE_CURRENT_LIST_DIR}/cbc_module.cpp)
get_target_property(sources nanopore_core SOURCES)
list(REMOVE_ITEM sources ${solver})
set_target_properties(nanopore_core PROPERTIES SOURCES "${sources}")
add_library(nanopore_cbc MODULE ${solver})
set_target_properties(nanopore_cbc PROPERTIES PREFIX "" OUTPUT_NAME cbc)
target_include_directories(nanopore_cbc PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(nanopore_cbc PRIVATE PkgConfig::cbc)
ccsflow_place(nanopore_cbc lib/ccsflow/plugins/nanopore.d)
