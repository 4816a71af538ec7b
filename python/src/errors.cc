// Raises each of the library's errors as its class in errors.py.
#include <cinn_ir/interpreter.h>
#include <cinn_ir/ir_equal.h>
#include <cinn_ir/ir_schedule.h>
#include <cinn_ir/source_text.h>
#include <cinn_ir/verify.h>

#include "convert.h"
#include "words.h"

namespace cinn_ir::python {
namespace {

template <class... Details>
void Raise(const char* name, const Error& error, const Details&... details) {
  const nb::object type = nb::module_::import_("cinn_ir.errors").attr(name);
  const nb::object raised = type(ToPython(std::string(error.what())), ToPython(details)...);
  PyErr_SetObject(type.ptr(), raised.ptr());
}

void Translate(const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const ParseError& error) {
    Raise("ParseError", error, error.position().line, error.position().column);
  } catch (const VerifyError& error) {
    Raise("VerifyError", error, ToString(error.problem().path));
  } catch (const RunError& error) {
    Raise("RunError", error, error.fault(), error.stmt());
  } catch (const BuildError& error) {
    Raise("BuildError", error);
  } catch (const LimitError& error) {
    Raise("LimitError", error);
  } catch (const PatternError& error) {
    Raise("PatternError", error);
  } catch (const MismatchError& error) {
    Raise("MismatchError", error);
  } catch (const ScheduleError& error) {
    Raise("ScheduleError", error);
  } catch (const Error& error) {
    Raise("Error", error);
  }
}

}  // namespace

void BindErrors() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      Translate(thrown);
    } catch (nb::python_error& error) {
      error.restore();  // Python could not make the exception, as when its stack is full.
    }
  });
}

}  // namespace cinn_ir::python
