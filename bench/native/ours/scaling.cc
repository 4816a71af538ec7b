// One comparison and two hashes, on the shapes that make a comparer quadratic or exponential.
#include <cinn_ir/builder.h>
#include <cinn_ir/ir_equal.h>

#include <string>

#include "common/harness.h"
#include "ours/inputs.h"

namespace cinn_ir::bench {
namespace {

Var Numbered(const std::string& stem, std::size_t number, const std::string& suffix) {
  return Var(stem + std::to_string(number) + suffix);
}

/// One nest of `depth` loops. Each level uses its own variable and one from far outside.
LoweredFunc NestedBinders(std::size_t depth, const std::string& suffix) {
  const Tensor tensor("A" + suffix, kFloat32, {8});
  Body body;
  for (std::size_t level = depth; level-- > 0;) {
    const Var var = Numbered("i", level, suffix);
    const Expr outer = tensor(var + Numbered("i", level / 2, suffix));
    body = Loop(var, 0, 4, {Assign(tensor(var), outer * 2.0F), body});
  }
  return Function("kernel", {InOut(tensor)}, body);
}

/// Each level holds the one below twice, under two different binders, and the innermost value
/// doubles as often. As a tree it would have over 2^depth nodes.
LoweredFunc SharedUnderBinders(std::size_t depth, const std::string& suffix) {
  const Tensor tensor("A" + suffix, kFloat32, {8});
  const Var outermost("n" + suffix);
  Expr value = tensor(outermost);
  for (std::size_t level = 0; level < depth; ++level) value = value + value;
  Body body = Assign(tensor(outermost), value);
  for (std::size_t level = 0; level < depth; ++level) {
    const auto loop = [&](const std::string& stem) {
      const Var var = Numbered(stem, level, suffix);
      return Loop(var, 0, 4, {Assign(tensor(var), tensor(var + outermost)), body});
    };
    body = Body{loop("i"), loop("j")};
  }
  return Function("kernel", {InOut(tensor)}, Loop(outermost, 0, 4, body));
}

void EqualAndHash(benchmark::State& state, const Node& left, const Node& right) {
  const CompareOptions options = OptionsSetting();
  Time(state, [&] {
    return IrEqual(left, right, options) && IrHash(left, options) == IrHash(right, options);
  });
}

void ScaleLoopNests(benchmark::State& state) {
  static const Node kLeft = BuildSetting("left");
  static const Node kRight = BuildSetting("right");
  EqualAndHash(state, kLeft, kRight);
}
BENCHMARK(ScaleLoopNests);

template <LoweredFunc (*kMake)(std::size_t, const std::string&)>
void ScaleShape(benchmark::State& state) {
  static const Node kLeft = kMake(Number("depth"), "");
  static const Node kRight = kMake(Number("depth"), Setting("suffix"));
  EqualAndHash(state, kLeft, kRight);
}
BENCHMARK(ScaleShape<NestedBinders>)->Name("ScaleNestedBinders");
BENCHMARK(ScaleShape<SharedUnderBinders>)->Name("ScaleSharedUnderBinders");

}  // namespace
}  // namespace cinn_ir::bench
