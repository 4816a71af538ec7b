#include "bindings.h"

NB_MODULE(_core, module) {
  using namespace cinn_ir::python;  // NOLINT(google-build-using-namespace)
  // This runs again if the module is imported after it has left sys.modules, as under pytest's
  // `pytester`. A class can be bound only once, so the new module gets the first one's members.
  static nb::handle first;
  if (first.is_valid()) {
    if (PyDict_Merge(PyModule_GetDict(module.ptr()), PyModule_GetDict(first.ptr()), 0) != 0)
      throw nb::python_error();
    return;
  }
  // Nodes in a daemon thread or a stored traceback outlive the module, and that is no fault.
  nb::set_leak_warnings(false);
  module.attr("__version__") = CINN_IR_VERSION;
  BindErrors();
  BindNodes(module);
  BindBuilder(module);
  BindText(module);
  BindComparing(module);
  BindSchedule(module);
  BindPasses(module);
  BindInterpreter(module);
  BindProving(module);
  // Assigning to `__class__` would let one struct be read as another. nanobind's own
  // freeze() does nothing before Python 3.15.
  for (const nb::handle value : nb::borrow<nb::dict>(PyModule_GetDict(module.ptr())).values()) {
    if (value.is_type())
      reinterpret_cast<PyTypeObject*>(value.ptr())->tp_flags |= Py_TPFLAGS_IMMUTABLETYPE;
  }
  first = module.inc_ref();
}
