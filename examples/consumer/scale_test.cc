#include <cinn_ir/builder.h>
#include <cinn_ir/gtest.h>

namespace {

cinn_ir::LoweredFunc Scale() {
  const cinn_ir::Tensor a("A", cinn_ir::kFloat32, {8});
  const cinn_ir::Tensor b("B", cinn_ir::kFloat32, {8});
  const cinn_ir::Var i("i");
  return Function("scale", {In(a), Out(b)}, Loop(i, 0, 8, Assign(b(i), a(i) * 2.0F)));
}

TEST(Scale, IsOneLoop) {
  EXPECT_IR_EQ(Scale(), R"(
    function f (in X: float32[8], out Y: float32[8]) {
      for (k, 0, 8) Y[k] = X[k] * 2.0f
    })",
               {.names = cinn_ir::Names::kAlpha});
}

TEST(Scale, MatchesItsGoldenFile) { EXPECT_IR_GOLDEN(Scale(), "scale.ir"); }

}  // namespace
