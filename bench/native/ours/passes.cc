// CSE on the program in `left`, and each pass on shapes that would show it not to be linear.
#include <cinn_ir/builder.h>
#include <cinn_ir/passes.h>
#include <cinn_ir/traverse.h>

#include <vector>

#include "common/harness.h"
#include "ours/inputs.h"

namespace cinn_ir::bench {
namespace {

/// Arithmetic operators and loads, as often as they are written.
int Operations(const Node& node) {
  int count = IsBinary(node.kind()) || node.Is<Load>() ? 1 : 0;
  ForEachChild(node, [&](const Node& child, Role /*role*/) { count += Operations(child); });
  return count;
}

void Eliminate(benchmark::State& state) {
  static const LoweredFunc kProgram = BuildSetting("left");
  static const PassResult kExpected = Cse(kProgram);
  Time(state, [] { return Cse(kProgram).changed == kExpected.changed; });
  state.counters["operations"] = Operations(kExpected.program);
}
BENCHMARK(Eliminate)->Name("Cse");

LoweredFunc BuildShape(const std::string& shape, int size) {
  const Tensor out("B", kInt32, {size});
  const Var n("n");
  std::vector<Stmt> stmts;
  Expr value = n;
  for (int i = 0; i < size; ++i) {
    if (shape == "statements") {
      stmts.push_back(Assign(out(i), (n + i) * (n + i)));
    } else {
      value = value * (shape == "chain" ? Expr(n) : value);
    }
  }
  for (int i = 0; i < (shape == "shared" ? size : 1); ++i) stmts.push_back(Assign(out(i), value));
  return Function("f", {Out(out), In(n)}, stmts);
}

void ScalePass(benchmark::State& state) {
  static const LoweredFunc kProgram =
      BuildShape(Setting("shape"), static_cast<int>(Number("size")));
  const std::vector<std::string> names = {Setting("pass_name")};
  static const bool kChanges = RunPasses(kProgram, names).changed;
  Time(state, [&] { return RunPasses(kProgram, names).changed == kChanges; });
}
BENCHMARK(ScalePass);

}  // namespace
}  // namespace cinn_ir::bench
