include(${CMAKE_CURRENT_LIST_DIR}/ccsflowTargets.cmake)

# ccsflow_add_plugin(NAME SOURCE...) builds NAME.so, which exports only its entry point.
function(ccsflow_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE ccsflow::sdk)
  set_target_properties(${name} PROPERTIES
    PREFIX "" CXX_STANDARD 20 C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
endfunction()
