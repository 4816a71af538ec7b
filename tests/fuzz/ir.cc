#include <cinn_ir/ir_equal.h>
#include <cinn_ir/parser.h>
#include <cinn_ir/passes.h>
#include <cinn_ir/verify.h>

#include "require.h"

namespace cinn_ir {
namespace {

constexpr const char* kPasses[] = {"cse", "simplify", "lower"};

void AllowError(FunctionRef<void()> use) {
  try {
    use();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is a right answer to bad input.
  }
}

/// An ill-formed program may be refused, but must crash nothing, on either side of a proof.
void SurviveUnusable(const Node& program) {
  static const Node kSound = Parse("function f (out B: int32[1]) { B[0] = 1 }");
  AllowError([&] { Verify(program); });
  for (const char* pass : kPasses) AllowError([&] { RunPasses(program, {pass}); });
  AllowError([&] { IrEquivalent(program, program, fuzz::kBudget); });
  AllowError([&] { IrEquivalent(kSound, program, fuzz::kBudget); });
  AllowError([&] { IrEquivalent(program, kSound, fuzz::kBudget); });
}

}  // namespace
}  // namespace cinn_ir

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cinn_ir;  // NOLINT(google-build-using-namespace)
  Node program;
  try {
    program = Parse(fuzz::Text(data, size));
  } catch (const Error&) {
    return 0;
  }
  fuzz::Require(IrEqual(Parse(Print(program)), program), "it does not read back", program);
  if (!FindProblems(program, 1).empty() || IsExpr(program.kind())) {
    SurviveUnusable(program);
    return 0;
  }
  if (!program.Is<FuncNode>()) AllowError([&] { IrEquivalent(program, program, fuzz::kBudget); });
  if (program.Is<FuncNode>()) fuzz::RequireSameMeaning(program, program);
  for (const char* pass : kPasses) {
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
