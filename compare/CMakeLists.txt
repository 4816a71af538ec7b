cinn_ir_add_library(
  compare
  src/cause.cc
  src/compare_general.cc
  src/compare_plain.cc
  src/compare_renamed.cc
  src/comparer.cc
  src/deduplicate.cc
  src/ir_equal.cc
  src/ir_equal_visitor.cc
  src/ir_hash.cc
  src/parallel.cc
  src/roots.cc
  src/stems.cc
  src/walk_state.cc)
target_link_libraries(cinn_ir_compare PUBLIC cinn_ir::printer PRIVATE fmt::fmt glog::glog)
