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
# Constants are folded by the interpreter's own arithmetic, so that the two cannot disagree.
target_include_directories(cinn_ir_passes PRIVATE ${PROJECT_SOURCE_DIR}/analysis/src)
target_link_libraries(cinn_ir_passes PUBLIC cinn_ir::analysis)
