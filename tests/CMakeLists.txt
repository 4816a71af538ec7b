include(${PROJECT_SOURCE_DIR}/third_party/googletest.cmake)

add_library(cinn_ir_test_support STATIC support/files.cc)
target_include_directories(cinn_ir_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(cinn_ir_test_support PRIVATE CINN_IR_ROOT="${PROJECT_SOURCE_DIR}")
target_link_libraries(cinn_ir_test_support PUBLIC cinn_ir::gtest GTest::gmock fmt::fmt)
cinn_ir_set_warnings(cinn_ir_test_support)

# Builds the tests in one folder as <folder>_test. Further arguments are libraries.
function(cinn_ir_add_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  add_executable(${folder}_test ${sources})
  target_link_libraries(${folder}_test PRIVATE cinn_ir_test_support GTest::gmock_main ${ARGN})
  # Tests spend their time in the libraries, and compile far faster unoptimised.
  target_compile_options(${folder}_test PRIVATE -O0)
  cinn_ir_set_warnings(${folder}_test)
  add_test(NAME ${folder} COMMAND ${folder}_test --gtest_brief=1)
endfunction()
