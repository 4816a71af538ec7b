// Defines a softmax by its formulas, schedules it, lowers it, and checks it against softmax.ir.
// CINN_IR_UPDATE_GOLDEN=1 rewrites that file.
#include <cinn_ir/cinn_ir.h>

#include <iostream>

namespace cinn_ir {
namespace {

LoweredFunc Softmax(int rows, int columns) {
  const Tensor x = Placeholder("X", kFloat32, {rows, columns});
  const Var k("k");
  const Stage peak = Compute("Peak", {rows}, [&](const Var& i) {
    return ReduceOver(ReduceOp::kMax, k, columns, x(i, k));
  });
  const Stage power = Compute("Power", {rows, columns}, [&](const Var& i, const Var& j) {
    return Apply("exp", {x(i, j) - peak(i)});
  });
  const Stage total = Compute("Total", {rows}, [&](const Var& i) {
    return ReduceOver(ReduceOp::kSum, k, columns, power(i, k));
  });
  const Stage y = Compute("Y", {rows, columns},
                          [&](const Var& i, const Var& j) { return power(i, j) / total(i); });
  return FunctionOfStages("softmax", {In(x), Out(y)}, {peak, power, total, y});
}

/// One row at a time, so that each temporary needs room for only one.
LoweredFunc ByRows(const LoweredFunc& func) {
  IRSchedule schedule(func);
  for (const char* block : {"Total", "Power", "Peak"}) {
    schedule.ComputeAt(block, schedule.GetLoop("Y", 0));
  }
  schedule.Vectorize(schedule.GetLoop("Y", 1), 4);
  schedule.Parallel(schedule.GetLoop("Y", 0));
  return schedule.func();
}

int Check() {
  const LoweredFunc softmax = Softmax(8, 16);
  const LoweredFunc lowered = RunPasses(ByRows(softmax), {"lower", "cse"}).func();
  std::cout << Print(lowered) << '\n';

  const Arguments inputs = SeededArguments(softmax, 1);
  if (Interpret(lowered, inputs) != Interpret(softmax, inputs)) {
    std::cerr << "the lowered function computes other values\n";
    return 1;
  }
  const auto failure = CheckGolden(lowered, "softmax.ir", {.names = Names::kAlpha});
  std::cerr << failure.value_or("");
  return failure ? 1 : 0;
}

}  // namespace
}  // namespace cinn_ir

int main() try { return cinn_ir::Check(); } catch (const cinn_ir::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
