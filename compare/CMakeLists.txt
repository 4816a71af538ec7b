include(${PROJECT_SOURCE_DIR}/third_party/dtl.cmake)

cinn_ir_add_library(
  compare
  src/align.cc
  src/cause.cc
  src/checks.cc
  src/compare_general.cc
  src/compare_plain.cc
  src/compare_renamed.cc
  src/comparer.cc
  src/deduplicate.cc
  src/differ.cc
  src/differ_statements.cc
  src/folders.cc
  src/ir_diff.cc
  src/ir_equal.cc
  src/ir_equal_visitor.cc
  src/ir_hash.cc
  src/likeness.cc
  src/log_passes.cc
  src/mismatch.cc
  src/parallel.cc
  src/places.cc
  src/read_pair.cc
  src/replace_file.cc
  src/report.cc
  src/report_html.cc
  src/report_json.cc
  src/report_text.cc
  src/roots.cc
  src/stems.cc
  src/walk_state.cc)
target_link_libraries(cinn_ir_compare PUBLIC cinn_ir::printer
                      PRIVATE fmt::fmt glog::glog $<BUILD_INTERFACE:cinn_ir_dtl>)

# Only a header, so it works with whichever GoogleTest the user links.
cinn_ir_add_interface(gtest cinn_ir::compare)

if(NOT CINN_IR_SANITIZE)
  set_source_files_properties(src/compare_plain.cc src/compare_renamed.cc PROPERTIES COMPILE_OPTIONS
                              $<$<CONFIG:Release>:-O3>)
endif()
