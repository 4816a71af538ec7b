# How each of the project's own targets is built.

set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# Reading the standard headers once for several sources halves the time of a build.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)
endif()

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  find_program(CINN_IR_CCACHE ccache)
  if(CINN_IR_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CINN_IR_CCACHE})
  endif()
endif()

if(CINN_IR_SANITIZE)
  add_compile_options(-fsanitize=${CINN_IR_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${CINN_IR_SANITIZE})
  if(CINN_IR_SANITIZE MATCHES "address")
    # The pool would hide a use after free.
    add_compile_definitions(CINN_IR_ASAN CINN_IR_NO_POOL)
  endif()
endif()

function(cinn_ir_set_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow
                                           $<$<BOOL:${CINN_IR_WERROR}>:-Werror>)
  # In a unity build, GCC takes each source for a header.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()

# Adds cinn_ir::<name> from these sources, with the calling folder's include/ as its headers.
function(cinn_ir_add_library name)
  set(target cinn_ir_${name})
  add_library(${target} STATIC ${ARGN})
  add_library(cinn_ir::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  target_compile_features(${target} PUBLIC cxx_std_23)
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  # GCC's limit on inlining is for a whole unit, and would be used up before it reached handles.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=200>)
  target_include_directories(
    ${target} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                     $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  cinn_ir_set_warnings(${target})
  if(CINN_IR_INSTALL)
    install(TARGETS ${target} EXPORT cinn_ir_targets)
    install(DIRECTORY include/ TYPE INCLUDE)
  endif()
endfunction()

# The same for a library with no sources. Further arguments are what it links.
function(cinn_ir_add_interface name)
  set(target cinn_ir_${name})
  add_library(${target} INTERFACE)
  add_library(cinn_ir::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_link_libraries(${target} INTERFACE ${ARGN})
  if(CINN_IR_INSTALL)
    install(TARGETS ${target} EXPORT cinn_ir_targets)
    install(DIRECTORY include/ TYPE INCLUDE)
  endif()
endfunction()

# Adds <target> for a library that is only headers, and that only our own sources include.
function(cinn_ir_find_headers target header package)
  find_path(${target}_INCLUDE_DIR ${header})
  if(NOT ${target}_INCLUDE_DIR)
    message(FATAL_ERROR "${header} was not found. On Debian and Ubuntu it is in ${package}.")
  endif()
  add_library(${target} INTERFACE)
  target_include_directories(${target} SYSTEM INTERFACE ${${target}_INCLUDE_DIR})
endfunction()

# find_package, with a failure that says what to install. A macro, so that its variables stay set.
macro(cinn_ir_find_package package name version)
  find_package(${name} ${version} QUIET ${ARGN})
  if(NOT ${name}_FOUND)
    message(FATAL_ERROR "${name} ${version} or later was not found. On Debian and Ubuntu it is in ${package}.")
  endif()
endmacro()
