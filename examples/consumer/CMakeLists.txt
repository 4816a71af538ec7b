# A project that uses cinn-ir. It takes the installed package, unless CINN_IR_GIT names a
# repository to fetch or CINN_IR_SOURCE a checkout to add.
cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES CXX)

if(CINN_IR_GIT)
  include(FetchContent)
  FetchContent_Declare(cinn_ir GIT_REPOSITORY ${CINN_IR_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(cinn_ir)
elseif(CINN_IR_SOURCE)
  add_subdirectory(${CINN_IR_SOURCE} cinn_ir EXCLUDE_FROM_ALL)
else()
  find_package(cinn_ir 0.1 REQUIRED)
endif()
find_package(GTest REQUIRED)

add_executable(scale_test scale_test.cc)
target_link_libraries(scale_test PRIVATE cinn_ir::gtest GTest::gtest_main)

enable_testing()
add_test(NAME scale COMMAND scale_test WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
