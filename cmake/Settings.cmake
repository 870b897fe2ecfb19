# Compiler settings, and helpers that keep the build tree laid out as an installation is.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# A plugin's digest is part of cache keys, so its bytes must not depend on where it was built.
add_compile_options(-Wall -Wextra -Wshadow -ffunction-sections -fdata-sections
                    -ffile-prefix-map=${PROJECT_SOURCE_DIR}=.)
add_link_options(-Wl,--gc-sections -Wl,--as-needed)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
if(CCSFLOW_WERROR)
  add_compile_options(-Werror)
endif()

# Builds a program or plugin into `folder` of the build tree, and installs it in the same place.
function(ccsflow_place target folder)
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  install(TARGETS ${target} DESTINATION ${folder})
endfunction()

function(ccsflow_data_file source destination)
  configure_file(${source} ${PROJECT_BINARY_DIR}/${destination} COPYONLY)
  get_filename_component(folder ${destination} DIRECTORY)
  install(FILES ${PROJECT_BINARY_DIR}/${destination} DESTINATION ${folder} ${ARGN})
endfunction()

function(ccsflow_data_folder folder)
  get_filename_component(parent share/ccsflow/${folder} DIRECTORY)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/share/ccsflow/${folder} SYMBOLIC)
  install(DIRECTORY ${folder} DESTINATION ${parent} USE_SOURCE_PERMISSIONS)
endfunction()
