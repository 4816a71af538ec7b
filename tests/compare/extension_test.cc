// Subclasses of IrEqualVisitor, and users' objects.
#include <cinn_ir/builder.h>
#include <cinn_ir/deduplicate.h>
#include <cinn_ir/gtest.h>
#include <cinn_ir/ir_diff.h>
#include <cinn_ir/object.h>
#include <cinn_ir/parser.h>
#include <gmock/gmock.h>

#include <cmath>
#include <map>

namespace cinn_ir {
namespace {

using testing::HasSubstr;

struct CloseFloats : IrEqualVisitor {
  using IrEqualVisitor::IrEqualVisitor;
  bool Visit(const FloatImm& a, const FloatImm& b) override {
    return std::abs(a.value - b.value) < 0.01;
  }
};

TEST(Subclass, ALooserRuleIsNotBypassedByHashes) {
  EXPECT_TRUE(CloseFloats().Compare(Parse("A[0] = x * 1.0f"), Parse("A[0] = x * 1.001f")));
  EXPECT_TRUE(CloseFloats({.commutative = true})
                  .Compare(Parse("A[0] = x * 1.0f"), Parse("A[0] = 1.001f * x")));
  const Mismatch mismatch =
      CloseFloats().FirstMismatch(Parse("A[0] = x * 1.0f"), Parse("A[0] = x * 2.0f")).value();
  EXPECT_EQ(ToString(mismatch.lhs_path), "value.b");
  EXPECT_EQ(mismatch.reason(), "the rule for FloatImm rejects 1.0f vs 2.0f");
}

TEST(Subclass, AStricterRuleIsNotBypassedByPointers) {
  struct NoSevens : IrEqualVisitor {
    bool Visit(const IntImm& a, const IntImm& b) override {
      return a.value != 7 && IrEqualVisitor::Visit(a, b);
    }
  };
  for (const char* text : {"f(7)", "buffer T: int32[7]", "extern buffer A: int32[7]\nA[0] = 1",
                           "f() @attrs(k:expr(7))"}) {
    const Node program = Parse(text);
    EXPECT_FALSE(NoSevens().Compare(program, program)) << text;
  }
  EXPECT_TRUE(NoSevens().Compare(Parse("f(8)"), Parse("f(8)")));
}

TEST(Subclass, ARuleCanPairDefinitionsAndCompareChildren) {
  struct AnyLoopKind : IrEqualVisitor {
    AnyLoopKind() : IrEqualVisitor({.names = Names::kAlpha}) {}
    bool Visit(const For& a, const For& b) override {
      return Compare(a.begin, b.begin) && Compare(a.end, b.end) && Define(a.var, b.var) &&
             Compare(a.body, b.body);
    }
  };
  const Node loop = Parse("for (i, 0, 2) f(i, 1)\nf(i)");
  EXPECT_TRUE(AnyLoopKind().Compare(loop, Parse("parallel for (j, 0, 2) f(j, 1)\nf(i)")));
  EXPECT_FALSE(AnyLoopKind().Compare(loop, Parse("parallel for (j, 0, 2) f(j, 1)\nf((j: int32))")));
  EXPECT_EQ(
      ToString(AnyLoopKind().FirstMismatch(loop, Parse("for (j, 0, 2) f(j, 2)\nf(i)"))->lhs_path),
      "stmts[0].body.stmts[0].value.read_args[1].value");
}

TEST(Subclass, CanBeUsedAgainAfterARuleThrows) {
  struct Throwing : IrEqualVisitor {
    bool Visit(const Load& /*a*/, const Load& /*b*/) override { throw Error("no"); }
  } visitor;
  const Node program = Parse("for (i, 0, 2) f(A[i])");
  EXPECT_THROW(visitor.Compare(program, program), Error);
  EXPECT_FALSE(visitor.Compare(Var("i"), Var("j")));
  EXPECT_TRUE(visitor.Compare(Var("i"), Var("i")));
}

enum class Order : std::uint8_t { kRows, kColumns };

struct Tile {
  int size;
  Order order;
  CINN_IR_FIELDS(size, order)
};

struct Layout {
  std::vector<Def<Var>> indices;
  Expr offset;
  std::vector<Tile> tiles = {};
  std::map<std::string, std::optional<double>> costs = {};
  std::vector<Stmt> prologue = {};
  Ignored<std::string> comment = {};
  CINN_IR_FIELDS(indices, offset, tiles, costs, prologue, comment)
};

TEST(Objects, DeclaredFieldsGiveEqualityHashAndPaths) {
  const Var i("i");
  const Var j("j");
  const Layout layout = {{i, j},        i * 8 + j,           {{4, Order::kRows}},
                         {{"l1", 0.5}}, {ParseStmt("f(1)")}, "one"};
  const auto path_to = [&](const auto& change, const CompareOptions& options = {}) {
    Layout other = layout;
    change(other);
    const std::optional<Mismatch> mismatch =
        FirstMismatch(MakeObject(layout), MakeObject(other), options);
    EXPECT_EQ(IrHash(MakeObject(layout), options) == IrHash(MakeObject(other), options), !mismatch);
    EXPECT_EQ(IrDiff(MakeObject(layout), MakeObject(other), options).empty(), !mismatch);
    return mismatch ? ToString(mismatch->rhs_path) : "equal";
  };
  EXPECT_EQ(path_to([](Layout& other) { other.comment = "two"; }), "equal");
  EXPECT_EQ(path_to([](Layout& other) { other.tiles[0].order = Order::kColumns; }),
            "tiles[0].order");
  EXPECT_EQ(path_to([](Layout& other) { other.tiles.clear(); }), "tiles[missing 0]");
  EXPECT_EQ(path_to([](Layout& other) { other.costs["l1"] = 0.25; }), R"(costs["l1"][0])");
  EXPECT_EQ(path_to([](Layout& other) { other.prologue = {ParseStmt("f(2)")}; }),
            "prologue[0].node.value.read_args[0].value");
  const auto swap_names = [&](Layout& other) {
    other.indices = {j, i};
    other.offset = j * 8 + i;
  };
  EXPECT_EQ(path_to(swap_names), "indices[0].name");
  EXPECT_EQ(path_to(swap_names, {.names = Names::kAlpha}), "equal");
  EXPECT_EQ(path_to([&](Layout& other) { other.indices = {j, i}; }, {.names = Names::kAlpha}),
            "offset.a.a");
  EXPECT_EQ(GetIf<Layout>(MakeObject(layout))->comment.value, "one");
  EXPECT_EQ(GetIf<Tile>(MakeObject(layout)), nullptr);
}

struct Parity {
  int value;
  bool IrEqual(const Parity& other) const { return value % 2 == other.value % 2; }
  static std::uint64_t IrHash() { return 0; }
};

TEST(Objects, AnOwnRuleDecidesEvenWhenHashesCollide) {
  const std::vector<Object> objects = {MakeObject(Parity{1}), MakeObject(Parity{2}),
                                       MakeObject(Parity{3}), MakeObject(Parity{4})};
  EXPECT_THAT(Deduplicate(objects).group_of, testing::ElementsAre(0, 1, 0, 1));
  const auto call = [](const Object& object) {
    return Make(Call{.name = "f", .attrs = {{"k", object}}});
  };
  EXPECT_IR_EQ(call(objects[0]), call(objects[2]));
  EXPECT_EQ(IrDiff(call(objects[0]), call(objects[1])).size(), 1);
  EXPECT_THAT(CheckEqual(call(objects[0]), call(objects[1])).value(),
              HasSubstr("Parity is not equal"));
}

TEST(Objects, OthersCompareByIdentityAndHashByType) {
  struct Opaque {};
  const auto value = std::make_shared<Opaque>();
  EXPECT_IR_EQ(MakeObject(value), MakeObject(value));
  EXPECT_IR_NE(MakeObject(value), MakeObject(Opaque{}));
  EXPECT_EQ(IrHash(MakeObject(value)), IrHash(MakeObject(Opaque{})));
  EXPECT_NE(IrHash(MakeObject(value)), IrHash(MakeObject(1)));
  EXPECT_THROW(MakeObject(std::shared_ptr<Opaque>()), BuildError);
}

}  // namespace
}  // namespace cinn_ir
