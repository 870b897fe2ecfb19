find_package(Torch REQUIRED)

add_library(ccsmeth_torch MODULE backend.cpp)
set_target_properties(ccsmeth_torch PROPERTIES PREFIX "" OUTPUT_NAME torch)
target_include_directories(ccsmeth_torch PRIVATE ${PROJECT_SOURCE_DIR}/plugins)
target_link_libraries(ccsmeth_torch PRIVATE ${TORCH_LIBRARIES} Boost::headers Threads::Threads)
ccsflow_place(ccsmeth_torch lib/ccsflow/plugins/ccsmeth.d)
