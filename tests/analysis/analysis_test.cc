#include <cinn_ir/builder.h>
#include <cinn_ir/dependence.h>
#include <cinn_ir/effects.h>
#include <cinn_ir/interpreter.h>
#include <cinn_ir/parser.h>
#include <cinn_ir/printer.h>
#include <cinn_ir/regions.h>
#include <cinn_ir/rewriter.h>
#include <gtest/gtest.h>

#include <random>

namespace cinn_ir {
namespace {

// NOLINTBEGIN(bugprone-throwing-static-initialization)
const Var kI("i");
const Var kJ("j");
const Var kN("n");
// NOLINTEND(bugprone-throwing-static-initialization)

std::string Simplified(const std::string& text) {
  Simplifier simplifier;
  simplifier.Bind(kI, 0, kN);
  simplifier.Bind(kJ, 0, 4);
  const Node typed = Rewrite(ParseExpr(text), [](const Node& node) -> Node {
    return node.Is<VarNode>() ? Var(NameOf(node)) : node;
  });
  const LoweredFunc func = Function("f", {In(kI), In(kJ), In(kN)},
                                    Make(Evaluate{simplifier.Simplify(Downcast<Expr>(typed))}));
  return PrintBrief(func->body->stmts[0].As<Evaluate>()->value);
}

TEST(Simplifier, WritesIndicesAsAPersonWould) {
  EXPECT_EQ(Simplified("(i * 4 + j) / 4"), "i");
  EXPECT_EQ(Simplified("(i * 4 + j) % 4"), "j");
  EXPECT_EQ(Simplified("(i * 4 + j) / 12"), "i / 3");
  EXPECT_EQ(Simplified("i / 48 * 48 + i / 8 % 6 * 8 + i % 8"), "i");
  EXPECT_EQ(Simplified("min(min(2 + i, i), 1 + i) + 0"), "i");
  EXPECT_EQ(Simplified("j + 1 + 4 * i - 1"), "i * 4 + j");
  EXPECT_EQ(Simplified("i < n and j < 3"), "j < 3");
  EXPECT_EQ(Simplified("(m * 4 + j) / 4"), "(m * 4 + j) / 4");  // m may be negative.
}

TEST(Simplifier, ForgetsAShadowedVariable) {
  Simplifier simplifier;
  simplifier.Bind(kI, 0, kN);
  {
    const Simplifier::Scope scope(simplifier);
    simplifier.Bind(kI);
    EXPECT_FALSE(simplifier.Prove(kI < kN));
  }
  EXPECT_TRUE(simplifier.Prove(kI < kN));
}

TEST(Simplifier, TakesLongChainsAndDags) {
  Expr chain = kI;
  for (int i = 0; i < 200'000; ++i) chain = chain + 1;
  EXPECT_TRUE(SameExpr(Simplifier().Simplify(chain), kI + 200'000));
  Expr dag = kI;
  for (int i = 0; i < 200; ++i) dag = Minimum(dag + 1, dag + 2) - 1;
  EXPECT_TRUE(SameExpr(Simplifier().Simplify(dag), kI));
}

Expr RandomIndex(std::mt19937& random, int depth) {
  const auto pick = [&](int count) { return static_cast<int>(random() % count); };
  if (depth == 0) return pick(3) == 0 ? Expr(pick(9) - 3) : Expr(pick(2) == 0 ? kI : kJ);
  const Expr a = RandomIndex(random, depth - 1);
  const auto kind = static_cast<Kind>(pick(static_cast<int>(Kind::kMax) + 1));
  const bool by_constant = kind >= Kind::kMul && kind <= Kind::kFloorMod;
  return MakeBinary(kind, a, by_constant ? Expr(1 + pick(8)) : RandomIndex(random, pick(depth)));
}

TEST(Simplifier, AgreesWithTheInterpreter) {
  std::mt19937 random(1);
  const Tensor out("B", kInt32, {12, 4, 2});
  for (int round = 0; round < 3000; ++round) {
    const int begin = round % 2 == 0 ? 0 : -5;
    const Expr index = RandomIndex(random, 1 + round % 5);
    Simplifier simplifier;
    simplifier.Bind(kI, begin, begin + 12);
    simplifier.Bind(kJ, 0, 4);
    const Stmt both = Loop(kJ, 0, 4,
                           {Assign(out(kI - begin, kJ, 0), index),
                            Assign(out(kI - begin, kJ, 1), simplifier.Simplify(index))});
    const std::vector<double> values =
        Interpret(Function("f", {Out(out)}, Loop(kI, begin, begin + 12, both)), {})
            .at("B")
            .ToDoubles();
    const Interval bounds = simplifier.Bounds(index);
    for (std::size_t i = 0; i < values.size(); i += 2) {
      ASSERT_EQ(values[i], values[i + 1]) << index;
      ASSERT_TRUE(bounds.min <= values[i] && values[i] <= bounds.max) << index;
    }
  }
}

Stmt BodyOf(const std::string& text) {
  return ParseFunc("function f (inout A: int32[64], inout B: int32[8, 8], n: int32) {\n" + text +
                   "\n}")
      ->body;
}

TEST(Effects, AreByBuffer) {
  const Effects effects = EffectsOf(BodyOf("tensor V: int32[64] on B\nV[0] = A[1]"));
  ASSERT_EQ(effects.writes.size(), 1U);
  EXPECT_EQ(effects.writes[0]->name.view(), "B");
  EXPECT_FALSE(effects.MayRead(effects.writes[0]));
  EXPECT_TRUE(EffectsOf(BodyOf("launch()")).MayRead(effects.writes[0]));
}

std::optional<Conflict> Carried(const std::string& text) {
  const std::vector<Access> accesses = CollectAccesses(BodyOf(text)).memory;
  for (const Access& a : accesses) {
    for (const Access& b : accesses) {
      if (auto conflict = FindConflict(a, b, {.a_first = {0}})) return conflict;
    }
  }
  return std::nullopt;
}

TEST(Dependence, IsExactWhereIndicesAreAffine) {
  EXPECT_FALSE(Carried("for (i, 0, n) { for (j, 0, 4) { A[i * 4 + j] = 1 } }"));
  EXPECT_FALSE(Carried("for (i, 0, 64) { B[i / n, i % n] = 1 }"));
  EXPECT_FALSE(Carried("for (i, 0, 8) { A[i * 2] = A[i * 4 + 1] }"));
  EXPECT_FALSE(Carried("for (i, 0, 8) { for (j, 0, 5) { if (j < 4) { A[i * 4 + j] = 1 } } }"));
  const std::optional<Conflict> overlap =
      Carried("for (i, 0, 8) { for (j, 0, 5) { A[i * 4 + j] = 1 } }");
  ASSERT_TRUE(overlap && overlap->is_certain);
  EXPECT_EQ(overlap->element, std::vector<std::int64_t>{4});
  EXPECT_TRUE(Carried("tensor V: int32[64] on B\nfor (i, 0, 7) { B[i, 0] = V[i * 8 + 8] }"));
}

TEST(Dependence, UnknownIsNotSafe) {
  for (const char* text : {"for (i, 0, 8) { A[B[i, 0]] = 1 }", "for (i, 0, 8) { A[i * i % n] = 1 }",
                           "for (i, 0, 8) { launch(i) }"}) {
    const std::optional<Conflict> conflict = Carried(text);
    ASSERT_TRUE(conflict) << text;
    EXPECT_FALSE(conflict->is_certain);
  }
}

TEST(Dependence, AgreesWithTheInterpreter) {
  std::mt19937 random(2);
  const Tensor data("A", kInt32, {64});
  for (int round = 0; round < 400; ++round) {
    const Expr index = FloorModulo(RandomIndex(random, 1 + round % 3), 64);
    const Stmt loop = Loop(kI, 0, 3, Loop(kJ, 0, 3, Assign(data(index), 1)), ForKind::kParallel);
    bool races = false;
    try {
      Interpret(Function("f", {Out(data)}, loop), {});
    } catch (const RunError&) {
      races = true;
    }
    const Access write = CollectAccesses(loop).memory[0];
    ASSERT_EQ(FindConflict(write, write, {.a_first = {0}}).has_value(), races) << index;
  }
}

TEST(Regions, CoverOnlyWhatIsWritten) {
  const auto covered = [](const std::string& writes) {
    const std::vector<Access> all =
        CollectAccesses(BodyOf(writes + "\nfor (k, 0, 8) { B[0, 0] = A[k] }")).memory;
    return IsWrittenBefore(all[all.size() - 2], all, 0, {});
  };
  EXPECT_TRUE(covered("for (i, 0, 3) { for (j, 0, 3) { A[i * 3 + j] = 1 } }"));
  EXPECT_TRUE(covered("for (i, 0, 4) { A[i * 2] = 1\nA[i * 2 + 1] = 1 }"));
  EXPECT_FALSE(covered("for (i, 0, 8) { A[i * 2] = 1 }"));
  EXPECT_FALSE(covered("for (i, 0, 8) { if (i < n) { A[i] = 1 } }"));
  EXPECT_FALSE(covered("for (i, 0, 8) { if (B[i, i] > 0) { A[i] = 1 } }"));
}

}  // namespace
}  // namespace cinn_ir
