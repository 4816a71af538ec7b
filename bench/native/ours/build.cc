// The time and memory that nodes take to make.
#include <cinn_ir/ir_equal.h>

#include "common/harness.h"
#include "ours/inputs.h"

namespace cinn_ir::bench {
namespace {

void BuildAndCompare(benchmark::State& state) {
  static const Description kProgram = ReadDescription("left");
  const CompareOptions options;
  Time(state, [&] { return IrEqual(Build(kProgram), Build(kProgram), options); });
}
BENCHMARK(BuildAndCompare);

void Memory(benchmark::State& state) {
  const Description program = ReadDescription("left");
  Weigh(state, [&] { return Build(program); });
}
BENCHMARK(Memory)->Iterations(1);

}  // namespace
}  // namespace cinn_ir::bench
