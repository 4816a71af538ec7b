cinn_ir_add_library(
  core
  src/attr.cc
  src/builder.cc
  src/callee.cc
  src/compute.cc
  src/escape.cc
  src/free_names.cc
  src/functions.cc
  src/intern.cc
  src/make.cc
  src/mix.cc
  src/name.cc
  src/nodes.cc
  src/normalize.cc
  src/numbers.cc
  src/path.cc
  src/pool.cc
  src/release.cc
  src/rewriter.cc
  src/scope.cc
  src/scope_memo.cc
  src/stack.cc
  src/substitute.cc
  src/traverse.cc
  src/type.cc
  src/type_check.cc
  src/typing.cc
  src/verify.cc
  src/visitor.cc)
target_link_libraries(cinn_ir_core PUBLIC Boost::headers Threads::Threads
                      PRIVATE fmt::fmt $<BUILD_INTERFACE:cinn_ir_xxhash>)
# Every node passes through these. Vector moves there would stall on the stores just before them.
if(NOT CINN_IR_SANITIZE)
  set_source_files_properties(src/make.cc src/release.cc PROPERTIES COMPILE_OPTIONS
                              "$<$<CONFIG:Release>:-O3;-fno-tree-vectorize>")
endif()
