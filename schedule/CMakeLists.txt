cinn_ir_add_library(
  schedule
  src/band.cc
  src/compute_at.cc
  src/concurrency.cc
  src/edit.cc
  src/inline.cc
  src/ir_schedule.cc
  src/legality.cc
  src/loops.cc
  src/names.cc
  src/program.cc
  src/reduction.cc
  src/stage.cc
  src/storage.cc
  src/trace.cc)
target_link_libraries(cinn_ir_schedule PUBLIC cinn_ir::analysis PRIVATE fmt::fmt)
