cinn_ir_add_library(
  printer
  src/lexer.cc
  src/literals.cc
  src/log_lines.cc
  src/log_reader.cc
  src/parser.cc
  src/read_attrs.cc
  src/read_block.cc
  src/read_expr.cc
  src/read_forms.cc
  src/read_names.cc
  src/read_stmt.cc
  src/read_top.cc
  src/read_types.cc
  src/reader.cc
  src/source.cc
  src/source_text.cc
  src/words.cc
  src/write_attrs.cc
  src/write_expr.cc
  src/write_names.cc
  src/write_stmt.cc
  src/writer.cc)
target_link_libraries(cinn_ir_printer PUBLIC cinn_ir::core PRIVATE fmt::fmt)
# Counting line ends needs the vectoriser.
if(NOT CINN_IR_SANITIZE)
  set_source_files_properties(src/source_text.cc PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
endif()
