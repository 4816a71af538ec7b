// The verifier and the passes.
#include <cinn_ir/passes.h>
#include <cinn_ir/verify.h>

#include "define.h"
#include "gil.h"

namespace cinn_ir::python {
namespace {

using Effects = std::map<std::string, Effect>;

template <PassResult (*kPass)(const Node&)>
Node Pass(const Node& program) {
  return WithoutGil([&] { return kPass(program).program; });
}

}  // namespace

void BindPasses(nb::module_& module) {
  Define(
      module, "verify", "program", "Raises VerifyError on the first problem.",
      +[](const Node& program) { WithoutGilIfLarge(program, [&] { Verify(program); }); });
  Define(
      module, "cse", "program effects=",
      "Binds each repeated expression once. `effects` says what callees do, by name.",
      +[](const Node& program, const Effects& effects) {
        return WithoutGil([&] { return Cse(program, {effects}).program; });
      });
  Define(module, "simplify", "program", "Folds constants, identities and index arithmetic.",
         Pass<Simplify>);
  Define(module, "lower", "program", "Lowers to plain loops over flat buffers.", Pass<Lower>);
  Define(
      module, "run_passes", "program names effects=", "Runs passes by name, in order.",
      +[](const Node& program, const std::vector<std::string>& names, const Effects& effects) {
        return WithoutGil([&] { return RunPasses(program, names, {effects}).program; });
      });
}

}  // namespace cinn_ir::python
