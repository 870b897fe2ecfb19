find_package(Torch REQUIRED)

add_library(nanopore_torch MODULE backend.cpp)
set_target_properties(nanopore_torch PROPERTIES PREFIX "" OUTPUT_NAME torch)
target_include_directories(nanopore_torch PRIVATE ${PROJECT_SOURCE_DIR}/plugins)
target_link_libraries(nanopore_torch PRIVATE ${TORCH_LIBRARIES} Boost::headers Threads::Threads)
ccsflow_place(nanopore_torch lib/ccsflow/plugins/nanopore.d)
