// Building, walking and rewriting.
#include <cinn_ir/attr_value.h>
#include <cinn_ir/builder.h>
#include <cinn_ir/gtest.h>
#include <cinn_ir/ir_equal.h>
#include <cinn_ir/parser.h>
#include <cinn_ir/rewriter.h>
#include <cinn_ir/substitute.h>
#include <cinn_ir/traverse.h>
#include <cinn_ir/visitor.h>

#include "support/effort.h"
#include "support/files.h"
#include "support/random_program.h"

namespace cinn_ir::test {
namespace {

TEST(Builder, MakesAMatmul) {
  const Tensor a("A", kFloat32, {8, 16});
  const Tensor b("B", kFloat32, {16, 12});
  const Tensor c("C", kFloat32, {8, 12});
  const Var i("i");
  const Var j("j");
  const Var k("k");
  const Stmt sum = Loop(k, 0, 16, Assign(c(i, j), c(i, j) + a(i, k) * b(k, j)));
  const Stmt body = Loop(i, 0, 8, Loop(j, 0, 12, {Assign(c(i, j), 0.0F), sum}));
  EXPECT_IR_GOLDEN(Function("matmul", {In(a), In(b), Out(c)}, body),
                   InProject("examples/before.ir"));
}

TEST(Builder, WidensIntegersAndRejectsOtherMixes) {
  const Var i("i");
  const Tensor a("A", kFloat32, {4, 4});
  EXPECT_EQ((i + std::int64_t{1}).type(), kInt64);
  EXPECT_EQ((i < 3).type(), kBool);
  EXPECT_EQ(a(Make(Ramp{i, 1, 4})).type(), kFloat32.WithLanes(4));
  EXPECT_THROW(i + 1.0F, BuildError);
  EXPECT_THROW(a(i, i) * 2.0, BuildError);
  EXPECT_THROW(i + 1U, BuildError);
  EXPECT_THROW(i && i, BuildError);
  EXPECT_THROW(a(i, i, i), BuildError);
  EXPECT_THROW(a(0.5F, i), BuildError);
  EXPECT_THROW(Assign(a(i, i), 1), BuildError);
  EXPECT_THROW(Loop(i, 0, std::int64_t{4}, {}), BuildError);
  EXPECT_THROW(If(i, {}), BuildError);
}

TEST(Make, RejectsWhatIsNoNode) {
  EXPECT_THROW(Expr() + 1, BuildError);
  EXPECT_THROW(Body{Stmt()}, BuildError);
  EXPECT_THROW(Var(""), BuildError);
  EXPECT_THROW(Tensor()(0), BuildError);
  EXPECT_THROW(Expr::Int(kInt8, 128), BuildError);
  EXPECT_THROW(Expr::Int(kUInt8, -1), BuildError);
  EXPECT_THROW(Expr::Float(kFloat16, 1e6), BuildError);
  EXPECT_THROW(Make(For{.var = Var("i"), .begin = 0, .end = 1, .body = {}, .vector_factor = 4}),
               BuildError);
  EXPECT_THROW((AttrMap{{"k", 1}, {"k", 2}}), BuildError);
  EXPECT_THROW(Downcast<Stmt>(Expr(1)), BuildError);
  EXPECT_THROW(IrEqual(Node(), Node()), BuildError);
  EXPECT_THROW(Print(Node()), BuildError);
}

TEST(Make, FlattensBlocksUnlessAScopeWouldChange) {
  EXPECT_EQ(Print(Parse("{ { f() } {} { { g() } } { int32 a = 1 } {} }")), "f()\ng()\nint32 a = 1");
  EXPECT_EQ(Print(Parse("{ int32 a = 1 }\nf(a)")), "{\n  int32 a = 1\n}\nf(a)");
  EXPECT_EQ(Print(Parse("int32 a = 1\n{ int32 a = 2 }")), "int32 a = 1\n{\n  int32 a = 2\n}");
}

TEST(Make, MovesLeadingBuffersToTheTemporaries) {
  const Tensor t("T", kInt32, {1});
  const LoweredFunc func = Function("f", {}, {Declare(t), Assign(t(0), 1)});
  ASSERT_EQ(func->temp_buffers.size(), 1);
  EXPECT_TRUE(func->temp_buffers[0].SameAs(t->buffer));
  EXPECT_EQ(func->body->stmts.size(), 1);
}

TEST(Make, AnEntityIsItsFields) {
  for (int i = 0; i < 30'000; ++i) {  // More than the nodes that are kept for ever.
    const std::string name = 'v' + std::to_string(i);
    ASSERT_TRUE(Tensor(name, kInt8, {Var(name) + 100'000})
                    .SameAs(Tensor(name, kInt8, {Var(name) + 100'000})));
    ASSERT_FALSE(Var(name).SameAs(Var(name, kInt64)));
  }
}

TEST(Attributes, AreABoostVariant) {
  const AttrMap map = AttrMap{{"b", AttrList{1, "x"}}, {"a", 2.5}}.With("c", true).Without("a");
  EXPECT_EQ(map.Find("a"), nullptr);
  EXPECT_TRUE(boost::get<bool>((*map.Find("c"))->value));
  EXPECT_EQ(*GetIf<std::string>(GetIf<AttrList>(*map.Find("b"))->at(1)), "x");
}

TEST(Visitor, DispatchesOnTheNode) {
  struct Loads : IrVisitor {
    void Visit(const Load& load) override {
      names += load.tensor->name.view();
      IrVisitor::Visit(load);
    }
    void Visit(const Mul& /*skipped*/) override {}
    std::string names;
  } loads;
  loads.Walk(Parse("for (i, 0, N[0]) A[B[C[i]]] = D[i] + E[i] * 2"));
  EXPECT_EQ(loads.names, "NBCD");
}

TEST(Rewriter, KeepsWhatDidNotChange) {
  struct DropTimesOne : IrRewriter {
    Expr Visit(const Mul& mul) override {
      return IrEqual(mul.b, Expr(1)) ? Rewrite(mul.a) : IrRewriter::Visit(mul);
    }
  };
  const auto before = Downcast<Ref<Block>>(Parse("A[0] = x * 2\nA[1] = (y + 3) * 1 * 1"));
  const auto after = Downcast<Ref<Block>>(DropTimesOne().Rewrite(before));
  EXPECT_IR_EQ(after, "A[0] = x * 2\nA[1] = y + 3");
  EXPECT_TRUE(after->stmts[0].SameAs(before->stmts[0]));
  EXPECT_TRUE(DropTimesOne().Rewrite(after).SameAs(after));
}

TEST(Rewriter, ReachesEveryChildByTheSamePaths) {
  for (std::uint64_t seed = 0; seed < Scaled(300); ++seed) {
    ForEachNode(RandomProgram(seed), [](const Node& node) {
      std::size_t ordinal = 0;
      ForEachChild(node, [&](const Node& child, Role /*role*/) {
        Path path;
        AppendChildPath(node, ordinal++, path);
        // The path to a key of a map leads to its value.
        if (node.Is<AttrNode>() && child.Is<VarNode>()) return;
        EXPECT_TRUE(Follow(node, path).at(1).node.SameAs(child)) << ToString(path);
      });
    });
    const auto negate = [](const Node& node) {
      return node.Is<FloatImm>()
                 ? Expr::Float(node.As<FloatImm>()->type, -node.As<FloatImm>()->value)
                 : node;
    };
    const auto twice = [&](const Node& node) -> Node { return negate(negate(node)); };
    EXPECT_IR_EQ(Rewrite(RandomProgram(seed), twice), RandomProgram(seed));
  }
}

Node Substituted(const std::string& text, const std::string& replacement) {
  const std::string externs = "extern x: int32\nextern i: int32\nextern j: int32\n";
  return Substitute(Parse(externs + text), {{Var("x"), ParseExpr(externs + replacement)}});
}

TEST(Substitute, AvoidsCapture) {
  EXPECT_IR_EQ(Substituted("for (i, 0, x) f(i, x, i_1)", "i + 1"),
               "extern i: int32\nfor (i_2, 0, i + 1) f(i_2, i + 1, i_1)");
  EXPECT_IR_EQ(Substituted("int32 i = x\nf(i, x)", "i"),
               "extern i: int32\nint32 i_1 = i\nf(i_1, i)");
  EXPECT_IR_EQ(Substituted("buffer T\nf(T[0], x)", "T[1]"), "buffer T_1\nf(T_1[0], T[1])");
  EXPECT_IR_EQ(Substituted("function f (in A: int8[i], i: int32) { g(A[x]) }", "i"),
               "extern i: int32\nfunction f (in A: int8[i_1], i_1: int32) { g(A[i]) }");
}

TEST(Substitute, StopsAtADefinitionAndRenamesNothingInVain) {
  EXPECT_IR_EQ(Substituted("for (x, 0, x) f(x)\nfor (i, 0, 2) f(i)", "i"),
               "extern i: int32\nfor (x, 0, i) f(x)\nfor (i, 0, 2) f(i)");
  const Node untouched = Parse("for (x, 0, 2) A[x] = y");
  EXPECT_TRUE(Substitute(untouched, {{Var("x"), 1}}).SameAs(untouched));
}

TEST(Substitute, IsSimultaneousAndReachesShapes) {
  const Var x("x");
  const Var y("y");
  EXPECT_IR_EQ(Substitute(x - y, {{x, y}, {y, x}}), y - x);
  EXPECT_IR_EQ(
      Substituted("buffer T: int32[x]\ntensor U: int32[x] on T\nfor (x, 0, 2) U[x] = T[x]", "8"),
      "buffer T: int32[8]\ntensor U: int32[8] on T\nfor (x, 0, 2) U[x] = T[x]");
}

TEST(Substitute, CommutesWithRenaming) {
  const Substitution substitution = {{Var("i"), Var("j") + Var("A")}, {Var("j"), Var("i_1")}};
  const Variation renamed = {.bound = Variation::Renaming::kStems};
  const CompareOptions alpha = {.names = Names::kAlpha, .ignore_annotations = true};
  const auto without_attrs = [](const Node& node) -> Node {
    return node.Is<AttrNode>() ? Attr(0) : node;
  };
  int tried = 0;
  for (std::uint64_t seed = 0; seed < Scaled(3'000); ++seed) {
    // A variable that is a map's key cannot become a sum.
    const Node a = Rewrite(RandomProgram(seed), without_attrs);
    const Node b = Rewrite(RandomProgram(seed, renamed), without_attrs);
    if (!IrEqual(a, b, alpha)) continue;
    ASSERT_IR_EQ(Substitute(a, substitution), Substitute(b, substitution), alpha)
        << "seed " << seed << '\n'
        << a;
    ++tried;
  }
  EXPECT_GT(tried, Scaled(1'000));
}

}  // namespace
}  // namespace cinn_ir::test
