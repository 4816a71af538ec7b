include(${PROJECT_SOURCE_DIR}/third_party/nanobind.cmake)

nanobind_add_module(
  _core
  NB_SUPPRESS_WARNINGS
  # Without a domain, our settings and error translator would apply to other nanobind modules.
  NB_DOMAIN
  cinn_ir
  src/builder.cc
  src/comparing.cc
  src/convert.cc
  src/define.cc
  src/errors.cc
  src/gil.cc
  src/module.cc
  src/nodes.cc
  src/passes.cc
  src/proving.cc
  src/running.cc
  src/schedule.cc
  src/text.cc)
target_link_libraries(_core PRIVATE cinn_ir::cinn_ir)
# Another module in the process may have its own Boost or its own copy of this library.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
cinn_ir_set_warnings(_core)
set_source_files_properties(src/module.cc PROPERTIES COMPILE_DEFINITIONS
                                                     CINN_IR_VERSION="${PROJECT_VERSION}")

# The build folder holds a whole package, so that PYTHONPATH=<build>/python works without a wheel.
set(package ${CMAKE_CURRENT_BINARY_DIR}/cinn_ir)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cinn_ir/*.py cinn_ir/py.typed)
foreach(entry ${entries} cinn_ir/tvm)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${entry} ${CMAKE_CURRENT_BINARY_DIR}/${entry} SYMBOLIC)
endforeach()

add_custom_command(
  OUTPUT ${package}/_core.pyi
  COMMAND ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/write_stub.py ${package}
  DEPENDS _core write_stub.py)
add_custom_target(python_package ALL DEPENDS ${package}/_core.pyi)

if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION cinn_ir)
  install(FILES ${package}/_core.pyi DESTINATION cinn_ir)
  install(TARGETS cinn-ir RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
endif()
