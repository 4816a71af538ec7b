// Programs that would overflow a stack or take exponential time. None of these tests has a clock:
// a walk that is not linear never ends.
#include <cinn_ir/builder.h>
#include <cinn_ir/gtest.h>
#include <cinn_ir/ir_diff.h>
#include <cinn_ir/ir_equal.h>
#include <cinn_ir/parser.h>
#include <cinn_ir/rewriter.h>
#include <cinn_ir/substitute.h>
#include <cinn_ir/verify.h>
#include <cinn_ir/visitor.h>
#include <gmock/gmock.h>

#include "compare/no_new_rule.h"
#include "support/effort.h"
#include "support/small_stack.h"

namespace cinn_ir::test {
namespace {

// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
const CompareOptions kEveryMode[] = {
    {},
    {.names = Names::kAlpha},
    {.names = Names::kIgnoreSuffix, .map_free_variables = true, .commutative = true},
    {.match_sharing = true}};

void ExpectEqualInEveryMode(const Node& a, const Node& b) {
  for (const CompareOptions& options : kEveryMode) {
    EXPECT_FALSE(FirstMismatch(a, b, options));
    EXPECT_EQ(IrHash(a, options), IrHash(b, options));
  }
  EXPECT_TRUE(NoNewRule().Compare(a, b));
}

std::string ReportOn(const Node& a, const Node& b) {
  try {
    AssertIrEqual(a, b);
  } catch (const MismatchError& error) {
    return error.what();
  }
  return "equal";
}

class DeepExpression : public testing::TestWithParam<bool> {
 protected:
  static Expr Chain(Expr leaf) {
    for (int i = 0; i < Scaled(1'000'000); ++i)
      leaf = GetParam() ? std::move(leaf) - 1 : 1 - std::move(leaf);
    return leaf;
  }
};

TEST_P(DeepExpression, WorksOnASmallStack) {
  OnSmallStack([] {
    const Var x("x");
    const Expr chain = Chain(x);
    const Expr other = Chain(7);
    EXPECT_TRUE(IrEqual(chain, Chain(x)));
    EXPECT_FALSE(FirstMismatch(chain, Chain(x), {.names = Names::kAlpha}));
    EXPECT_NE(IrHash(chain, {.names = Names::kAlpha}), IrHash(other, {.names = Names::kAlpha}));
    EXPECT_EQ(ToString(FirstMismatch(chain, other)->lhs_path),
              (GetParam() ? "a{" : "b{") + std::to_string(Scaled(1'000'000)) + '}');
    EXPECT_THAT(ReportOn(chain, other),
                testing::AllOf(testing::HasSubstr("x vs 7"), testing::SizeIs(testing::Lt(1000))));
    EXPECT_TRUE(IrEqual(
        Rewrite(chain, [&](const Node& node) { return node.SameAs(x) ? Expr(7) : node; }), other));
    EXPECT_TRUE(IrEqual(Substitute(chain, {{x, 7}}), other));
    EXPECT_TRUE(IrRewriter().Rewrite(chain).SameAs(chain));
    EXPECT_TRUE(IrEqual(Parse(Print(chain)), chain));
    EXPECT_TRUE(FindProblems(chain).empty());
  });
}

INSTANTIATE_TEST_SUITE_P(LeftAndRight, DeepExpression, testing::Bool());

TEST(Depth, CallsAttributesAndShapesNestFreely) {
  OnSmallStack([] {
    const auto build = [] {
      Expr expr = 1;
      Attr attr = 1;
      for (int i = 0; i < Scaled(20'000); ++i) {
        expr = i % 2 == 0 ? Apply("abs", {expr}) : Where(true, expr, 0);
        attr = i % 2 == 0 ? Attr(AttrList{attr}) : Attr(AttrMap().With("k", attr));
      }
      return Make(
          Call{.name = "f", .read_args = {Tensor("A", kInt32, {expr})(0)}, .attrs = {{"a", attr}}});
    };
    ExpectEqualInEveryMode(build(), build());
    EXPECT_TRUE(IrEqual(Parse(Print(build())), build()));
  });
}

Stmt Nest(int depth, const std::string& stem, int used) {
  const Tensor out("B", kInt32, {1});
  Stmt stmt = Assign(out(0), Var(stem + std::to_string(used)));
  for (int i = depth; i-- > 0;) stmt = Loop(Var(stem + std::to_string(i)), 0, 2, stmt);
  return stmt;
}

TEST(Depth, TenThousandBinders) {
  OnSmallStack([] {
    const CompareOptions alpha = {.names = Names::kAlpha};
    const Stmt nest = Nest(10'000, "i", 17);
    ExpectEqualInEveryMode(nest, Parse(Print(nest)));
    EXPECT_TRUE(IrEqual(nest, Nest(10'000, "j", 17), alpha));
    EXPECT_EQ(IrHash(nest, alpha), IrHash(Nest(10'000, "j", 17), alpha));
    EXPECT_NE(IrHash(nest, alpha), IrHash(Nest(10'000, "j", 18), alpha));
    EXPECT_EQ(IrDiff(nest, Nest(10'000, "j", 18), alpha).size(), 1);
    EXPECT_THAT(ReportOn(nest, Nest(10'000, "i", 18)), testing::HasSubstr("i17 vs i18"));
    EXPECT_THROW(Print(Nest(10'001, "i", 0)), LimitError);
  });
}

Expr Doubled(Expr x) {
  for (int i = 0; i < 1000; ++i) x = x + x;
  return x;
}

TEST(Sharing, ADoubledSumIsLinear) {
  const Var x("x");
  ExpectEqualInEveryMode(Doubled(x), Doubled(x));
  EXPECT_TRUE(
      IrEqual(Substitute(Doubled(x), {{x, Var("y")}}), Doubled(Var("y")), {.match_sharing = true}));
  EXPECT_TRUE(FindProblems(Doubled(x)).empty());
  EXPECT_THROW(Print(Doubled(x)), LimitError);
  const std::string brief = FirstMismatch(Doubled(x), Doubled(Var("y")))->ToString();
  EXPECT_EQ(brief,
            "the variable names differ: x vs y\n  left,  at a{1000}.name: x\n  right, at "
            "a{1000}.name: y");
  EXPECT_THAT(ReportOn(Doubled(x), Doubled(Var("y"))),
              testing::AllOf(testing::HasSubstr("x vs y"), testing::SizeIs(testing::Lt(1000))));
}

/// Each level uses the one below it twice, under different binders and at different depths.
Stmt SharedNest(const std::string& stem, bool uses_outer) {
  const Var outer(stem);
  const Var inner(stem + "_1");
  Stmt stmt = Assign(Tensor("B", kInt32, {1})(0), uses_outer ? outer : inner);
  for (int i = 0; i < 500; ++i) {
    const Var unused(stem + "_2_" + std::to_string(i));
    stmt = Body{Loop(inner, 0, 2, stmt),
                Loop(unused, 0, 3, Loop(inner, 0, 4, {Bind(unused, 1), stmt}))};
  }
  return Loop(outer, 0, 2, stmt);
}

TEST(Sharing, StatementsUnderRenamedBindersAreLinear) {
  const Stmt nest = SharedNest("i", true);
  ExpectEqualInEveryMode(nest, SharedNest("i", true));
  for (const bool commutative : {false, true}) {
    const CompareOptions options = {.names = Names::kAlpha, .commutative = commutative};
    EXPECT_TRUE(IrEqual(nest, SharedNest("j", true), options));
    EXPECT_EQ(IrHash(nest, options), IrHash(SharedNest("j", true), options));
    EXPECT_FALSE(IrEqual(nest, SharedNest("j", false), options));
    EXPECT_NE(IrHash(nest, options), IrHash(SharedNest("j", false), options));
  }
  EXPECT_TRUE(FindProblems(nest).empty());
  EXPECT_EQ(FreeNames(nest).size(), 1);
}

TEST(Sharing, ARememberedResultHoldsOnlyUnderItsBindings) {
  const Var i("i");
  const Var j("j");
  const Stmt large = Make(Evaluate{Doubled(i - j)});
  const auto twice = [&](const Stmt& second) {
    return Body{Loop(i, 0, 2, Loop(j, 0, 2, large)), second};
  };
  const CompareOptions alpha = {.names = Names::kAlpha};
  const Stmt same = twice(Loop(i, 0, 2, Loop(j, 0, 2, large)));
  for (const Stmt& second :
       {Loop(j, 0, 2, Loop(i, 0, 2, large)), Loop(i, 0, 2, Loop(Var("k"), 0, 2, large))}) {
    EXPECT_TRUE(FirstMismatch(same, twice(second), alpha));
    EXPECT_NE(IrHash(same, alpha), IrHash(twice(second), alpha));
  }
  // The second use of `large` is captured on one side only.
  const Stmt captured = Body{large, Loop(i, 0, 2, large)};
  const Stmt free = Body{large, Loop(Var("k"), 0, 2, large)};
  EXPECT_TRUE(FirstMismatch(captured, free, alpha));
  EXPECT_TRUE(FirstMismatch(free, captured, alpha));
  EXPECT_NE(IrHash(captured, alpha), IrHash(free, alpha));
}

TEST(Sharing, ABodyUnderTwoParameterOrdersIsNotEqual) {
  const Tensor a("A", kInt32, {1});
  const Tensor b("B", kInt32, {1});
  for (const Stmt& body : {Assign(b(0), a(0)), Assign(b(0), Doubled(a(0)))}) {
    const LoweredFunc lhs = Function("f", {InOut(a), InOut(b)}, body);
    const LoweredFunc rhs = Function("f", {InOut(b), InOut(a)}, body);
    for (const CompareOptions& options : kEveryMode) {
      EXPECT_FALSE(IrEqual(lhs, rhs, options));
      EXPECT_NE(IrHash(lhs, options), IrHash(rhs, options));
    }
  }
}

TEST(Hash, OfAChainIsTheSameWhoeverElseHoldsItsLinks) {
  const Var x("x");
  std::vector<Expr> held = {x};
  Expr alone = x;
  for (int i = 0; i < 500; ++i) {
    const Kind kind = i % 3 == 0 ? Kind::kMul : Kind::kSub;
    held.push_back(MakeBinary(kind, held.back(), i));
    alone = MakeBinary(kind, std::move(alone), i);
  }
  for (const CompareOptions& options : kEveryMode)
    EXPECT_EQ(IrHash(alone, options), IrHash(held.back(), options));
}

}  // namespace
}  // namespace cinn_ir::test
