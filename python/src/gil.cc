#include "gil.h"

#include <Python.h>
#include <unistd.h>

#include <exception>

namespace cinn_ir::python {

void RunWithoutGil(FunctionRef<void()> work) {
  std::exception_ptr error;
  PyThreadState* const state = PyEval_SaveThread();
  try {
    work();
  } catch (...) {
    error = std::current_exception();
  }
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    // Python ends a daemon thread at exit by unwinding it, which would abort in our callers.
    for (;;) pause();
  }
  if (error) std::rethrow_exception(error);
}

}  // namespace cinn_ir::python
