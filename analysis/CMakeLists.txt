include(${PROJECT_SOURCE_DIR}/third_party/isl.cmake)

cinn_ir_add_library(
  analysis
  src/accesses.cc
  src/bounds.cc
  src/dependence.cc
  src/effects.cc
  src/evaluate.cc
  src/expr_queries.cc
  src/interpreter.cc
  src/isl_support.cc
  src/linear.cc
  src/machine.cc
  src/memory.cc
  src/regions.cc
  src/relation.cc
  src/relation_solver.cc
  src/run_error.cc
  src/scalar.cc
  src/shadowing.cc
  src/simplifier.cc
  src/solver.cc
  src/tensor_data.cc
  src/untyped.cc
  src/wrapping.cc)
target_link_libraries(cinn_ir_analysis PUBLIC cinn_ir::compare PRIVATE fmt::fmt cinn_ir::isl)
