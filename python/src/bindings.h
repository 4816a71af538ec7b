// The parts of the module. Each is one source file, and module.cc calls them in this order.
#pragma once

#include <nanobind/nanobind.h>

namespace cinn_ir::python {

namespace nb = nanobind;

void BindErrors();
void BindNodes(nb::module_& module);
void BindBuilder(nb::module_& module);
void BindText(nb::module_& module);
void BindComparing(nb::module_& module);
void BindSchedule(nb::module_& module);
void BindPasses(nb::module_& module);
void BindInterpreter(nb::module_& module);
void BindProving(nb::module_& module);

}  // namespace cinn_ir::python
