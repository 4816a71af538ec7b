cinn_ir_add_library(
  passes
  src/cse.cc
  src/lower.cc
  src/numbering.cc
  src/outline.cc
  src/passes.cc
  src/reductions.cc
  src/sharing.cc
  src/shrink.cc
  src/simplify.cc
  src/survey.cc
  src/table.cc
  src/vectorize.cc
  src/writes.cc)
target_link_libraries(cinn_ir_passes PUBLIC cinn_ir::analysis)
