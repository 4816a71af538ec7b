// Equality, hashes and mismatches of the programs `left` and `right`.
#include <cinn_ir/ir_equal.h>

#include "common/harness.h"
#include "ours/inputs.h"

namespace cinn_ir::bench {
namespace {

struct Operands {
  LoweredFunc left = BuildSetting("left");
  LoweredFunc right = BuildSetting("right");
  CompareOptions options = OptionsSetting();
};

const Operands& GetOperands() {
  static const Operands kOperands;
  return kOperands;
}

void Equal(benchmark::State& state) {
  const Operands& in = GetOperands();
  Time(state, [&] { return IrEqual(in.left, in.right, in.options); });
}
BENCHMARK(Equal);

void Unequal(benchmark::State& state) {
  const Operands& in = GetOperands();
  Time(state, [&] { return !IrEqual(in.left, in.right, in.options); });
}
BENCHMARK(Unequal);

void Hash(benchmark::State& state) {
  const Operands& in = GetOperands();
  const std::uint64_t expected = IrHash(in.right, in.options);
  Time(state, [&] { return IrHash(in.left, in.options) == expected; });
}
BENCHMARK(Hash);

void MismatchInLeaf(benchmark::State& state) {
  const Operands& in = GetOperands();
  // TVM gives the two paths and no reason, so that is what both sides are timed on.
  const auto expected = FirstMismatch(in.left, in.right, in.options);
  const bool at_leaf = expected && (expected->rhs().Is<IntImm>() || expected->rhs().Is<FloatImm>());
  Time(state, [&] {
    const auto mismatch = FirstMismatch(in.left, in.right, in.options);
    return at_leaf && mismatch && mismatch->lhs_path.size() == expected->lhs_path.size() &&
           mismatch->rhs_path.size() == expected->rhs_path.size();
  });
}
BENCHMARK(MismatchInLeaf);

}  // namespace
}  // namespace cinn_ir::bench
