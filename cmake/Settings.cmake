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

set(CCSFLOW_SANITIZE "" CACHE STRING "Sanitizers to build with, as clang's -fsanitize takes them")
if(CCSFLOW_SANITIZE)
  # Unity files make these builds several times quicker; the library's own checks come on top.
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
  set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS")
  add_compile_options(-fsanitize=${CCSFLOW_SANITIZE} -fno-sanitize-recover=all -w)
  add_link_options(-fsanitize=${CCSFLOW_SANITIZE})
  # As in .ci/lint: clang takes LibTorch's headers only beside the older libstdc++.
  set(with_torch "$<BOOL:$<FILTER:$<TARGET_PROPERTY:NAME>,INCLUDE,_torch$>>")
  add_compile_options($<${with_torch}:--gcc-install-dir=/usr/lib/gcc/${CMAKE_LIBRARY_ARCHITECTURE}/11>)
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
