cinn_ir_add_library(
  passes
  src/cse.cc
  src/lower.cc
  src/numbering.cc
  src/passes.cc
  src/reductions.cc
  src/shrink.cc
  src/simplify.cc
  src/survey.cc
  src/vectorize.cc
  src/writes.cc)
target_link_libraries(cinn_ir_passes PUBLIC cinn_ir::analysis)
