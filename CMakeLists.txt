cmake_minimum_required(VERSION 3.22)
project(
  cinn_ir
  VERSION 0.1.0
  DESCRIPTION "A loop-level tensor IR with a structural comparer"
  LANGUAGES CXX)

option(CINN_IR_BUILD_TESTS "Build the tests and the examples" ${PROJECT_IS_TOP_LEVEL})
option(CINN_IR_BUILD_CLI "Build the cinn-ir tool" ${PROJECT_IS_TOP_LEVEL})
option(CINN_IR_BUILD_BENCH "Build the benchmarks" OFF)
option(CINN_IR_INSTALL "Add the install and package rules" ${PROJECT_IS_TOP_LEVEL})
option(CINN_IR_WERROR "Treat warnings in our own code as errors" OFF)
set(CINN_IR_SANITIZE "" CACHE STRING "The value of -fsanitize=, if any")

include(GNUInstallDirs)
include(cmake/targets.cmake)
include(third_party/boost.cmake)
include(third_party/fmt.cmake)
include(third_party/glog.cmake)
include(third_party/xxhash.cmake)
find_package(Threads REQUIRED)

add_subdirectory(cinn_ir)
add_subdirectory(printer)
add_subdirectory(compare)
add_subdirectory(analysis)
add_subdirectory(schedule)
add_subdirectory(passes)
cinn_ir_add_interface(cinn_ir cinn_ir::compare cinn_ir::schedule cinn_ir::passes)

if(CINN_IR_BUILD_CLI OR CINN_IR_BUILD_TESTS)
  add_subdirectory(cli)
endif()
if(CINN_IR_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()
if(CINN_IR_BUILD_BENCH)
  add_subdirectory(bench)
endif()
if(CINN_IR_INSTALL)
  include(cmake/package.cmake)
endif()
