include(${PROJECT_SOURCE_DIR}/third_party/cli11.cmake)

add_executable(
  cinn-ir
  diff.cc
  equiv.cc
  hash.cc
  input.cc
  inspect.cc
  main.cc
  opt.cc
  output.cc
  passes.cc
  proof_flags.cc
  run.cc
  schedule.cc)
target_link_libraries(cinn-ir PRIVATE cinn_ir::cinn_ir CLI11::CLI11 fmt::fmt)
cinn_ir_set_warnings(cinn-ir)
# Optimising the argument parser would triple its build time and gain nothing.
set_source_files_properties(main.cc PROPERTIES COMPILE_OPTIONS -O0
                                               COMPILE_DEFINITIONS CINN_IR_VERSION="${PROJECT_VERSION}")
if(CINN_IR_INSTALL)
  install(TARGETS cinn-ir)
endif()
