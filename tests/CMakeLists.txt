include(${PROJECT_SOURCE_DIR}/third_party/googletest.cmake)

add_library(cinn_ir_test_support STATIC support/files.cc support/random_program.cc
                                        support/reference.cc)
target_include_directories(cinn_ir_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(cinn_ir_test_support PRIVATE CINN_IR_ROOT="${PROJECT_SOURCE_DIR}")
target_link_libraries(cinn_ir_test_support PUBLIC cinn_ir::gtest GTest::gmock fmt::fmt)
if(NOT CINN_IR_SANITIZE)
  target_compile_options(cinn_ir_test_support PRIVATE -O1)
endif()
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

cinn_ir_add_tests(analysis cinn_ir::analysis)
cinn_ir_add_tests(cinn_ir)
cinn_ir_add_tests(equivalence cinn_ir::cinn_ir)
cinn_ir_add_tests(passes cinn_ir::passes)
cinn_ir_add_tests(printer)
cinn_ir_add_tests(schedule cinn_ir::schedule)
cinn_ir_add_tests(compare glog::glog)
set_tests_properties(compare PROPERTIES COST 1000) # It takes as long as the others together.
cinn_ir_add_tests(threads)
cinn_ir_add_tests(docs cinn_ir::cinn_ir)
include(docs/snippets.cmake)
target_include_directories(docs_test PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/snippets)
cinn_ir_add_tests(cli)
target_compile_definitions(cli_test PRIVATE CINN_IR_BIN="$<TARGET_FILE_DIR:cinn-ir>")
add_dependencies(cli_test cinn-ir)

# Only the complete list of fields may compile.
foreach(fields IN ITEMS "first,second" "first" "first,first")
  add_test(NAME field_list:${fields}
           COMMAND ${CMAKE_CXX_COMPILER} -std=c++23 -fsyntax-only -DFIELDS=${fields}
                   -I${PROJECT_SOURCE_DIR}/cinn_ir/include -x c++
                   ${CMAKE_CURRENT_SOURCE_DIR}/cinn_ir/field_list.cc.in)
endforeach()
set_tests_properties(field_list:first field_list:first,first PROPERTIES WILL_FAIL ON)

# Without libFuzzer they are only compiled, so that they keep up with the libraries.
foreach(parser IN ITEMS ir log steps)
  if(CINN_IR_SANITIZE MATCHES "fuzzer")
    add_executable(fuzz_${parser} fuzz/${parser}.cc)
    target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${parser} OBJECT fuzz/${parser}.cc)
    target_compile_options(fuzz_${parser} PRIVATE -O0)
  endif()
  target_link_libraries(fuzz_${parser} PRIVATE cinn_ir::cinn_ir)
  cinn_ir_set_warnings(fuzz_${parser})
endforeach()
