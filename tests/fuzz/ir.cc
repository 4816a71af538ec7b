#include <cinn_ir/ir_equal.h>
#include <cinn_ir/parser.h>
#include <cinn_ir/passes.h>
#include <cinn_ir/verify.h>

#include "require.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cinn_ir;  // NOLINT(google-build-using-namespace)
  Node program;
  try {
    program = Parse(fuzz::Text(data, size));
  } catch (const Error&) {
    return 0;
  }
  fuzz::Require(IrEqual(Parse(Print(program)), program), "it does not read back", program);
  if (!FindProblems(program, 1).empty() || IsExpr(program.kind())) return 0;
  if (program.Is<FuncNode>()) fuzz::RequireSameMeaning(program, program);
  for (const char* pass : {"cse", "simplify", "lower"}) {
    try {
      const PassResult result = RunPasses(program, {pass});
      fuzz::Require(FindProblems(result.program, 1).empty(), "the result is ill-formed",
                    result.program);
      if (program.Is<FuncNode>() && result.changed)
        fuzz::RequireSameMeaning(program, result.program);
    } catch (const LimitError&) {
      continue;
    }
  }
  return 0;
}
