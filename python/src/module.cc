#include "bindings.h"

NB_MODULE(_core, module) {
  using namespace cinn_ir::python;  // NOLINT(google-build-using-namespace)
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
  // Assigning to `__class__` would let one struct be read as another.
  for (const nb::handle value : nb::borrow<nb::dict>(PyModule_GetDict(module.ptr())).values()) {
    if (value.is_type())
      reinterpret_cast<PyTypeObject*>(value.ptr())->tp_flags |= Py_TPFLAGS_IMMUTABLETYPE;
  }
}
