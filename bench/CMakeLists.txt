include(${PROJECT_SOURCE_DIR}/third_party/benchmark.cmake)
include(${PROJECT_SOURCE_DIR}/third_party/halide.cmake)

add_library(cinn_ir_bench_common STATIC native/common/description.cc native/common/harness.cc)
target_compile_features(cinn_ir_bench_common PUBLIC cxx_std_23)
target_include_directories(cinn_ir_bench_common PUBLIC native)
target_link_libraries(cinn_ir_bench_common PUBLIC benchmark::benchmark)
cinn_ir_set_warnings(cinn_ir_bench_common)

add_custom_target(bench)

# Adds bench-<library> from every file in native/<library>/, so a new case is only a new file.
function(cinn_ir_add_bench library)
  file(GLOB sources CONFIGURE_DEPENDS native/${library}/*.cc)
  add_executable(bench-${library} ${sources})
  target_link_libraries(bench-${library} PRIVATE cinn_ir_bench_common ${ARGN})
  cinn_ir_set_warnings(bench-${library})
  add_dependencies(bench bench-${library})
endfunction()

cinn_ir_add_bench(ours cinn_ir::cinn_ir fmt::fmt)
# For the tests' random schedules.
target_include_directories(bench-ours PRIVATE ${PROJECT_SOURCE_DIR}/tests)
if(TARGET cinn_ir_halide)
  cinn_ir_add_bench(halide cinn_ir_halide)
endif()
