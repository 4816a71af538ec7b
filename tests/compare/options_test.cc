// What each option accepts, and what it still rejects.
#include <cinn_ir/builder.h>
#include <cinn_ir/deduplicate.h>
#include <cinn_ir/gtest.h>
#include <cinn_ir/ir_diff.h>
#include <cinn_ir/parser.h>
#include <glog/logging.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>
#include <cmath>
#include <unordered_set>

#include "support/files.h"
#include "support/random_program.h"

namespace cinn_ir::test {
namespace {

using testing::HasSubstr;

// NOLINTBEGIN(bugprone-throwing-static-initialization)
const CompareOptions kSuffix = {.names = Names::kIgnoreSuffix};
const CompareOptions kAlpha = {.names = Names::kAlpha};
// NOLINTEND(bugprone-throwing-static-initialization)

/// Both equality and the hash must give the answer.
bool Same(const Node& a, const Node& b, const CompareOptions& options = {}) {
  const bool equal = IrEqual(a, b, options);
  EXPECT_EQ(IrHash(a, options) == IrHash(b, options), equal);
  EXPECT_EQ(!FirstMismatch(a, b, options), equal);
  return equal;
}
bool Same(const char* a, const char* b, const CompareOptions& options = {}) {
  return Same(Parse(a), Parse(b), options);
}

Mismatch MismatchOf(const char* a, const char* b, const CompareOptions& options = {}) {
  return FirstMismatch(Parse(a), Parse(b), options).value();
}

TEST(Suffixes, MayChangeWithinAStem) {
  const char* text =
      "function f (_A) { ScheduleBlock(B) { for (i_0, 0, 8) for (i_1, 0, 8) A[i_0 * 8 + i_1] = n_1 "
      "} }";
  const char* renamed =
      "function f_3 (_A_1) { ScheduleBlock(B_1_2) { for (i_1, 0, 8) for (i, 0, 8) A_1[i_1 * 8 + i] "
      "= n_1 } }";
  EXPECT_FALSE(IrEqualVisitor().Compare(Parse(text), Parse(renamed)));
  EXPECT_TRUE(IrEqualVisitor(/*allow_name_suffix_diff=*/true).Compare(Parse(text), Parse(renamed)));
  EXPECT_FALSE(Same(text,
                    "function f (_A) { ScheduleBlock(B) { for (i_0, 0, 8) for (i_1, 0, 8) A[i_1 * "
                    "8 + i_0] = n_1 } }",
                    kSuffix));
  EXPECT_FALSE(Same("ScheduleBlock(B) {}", "ScheduleBlock(B1) {}", kSuffix));
  EXPECT_FALSE(Same("ScheduleBlock(B_1) {}", "ScheduleBlock(C_1) {}", kSuffix));
  EXPECT_FALSE(Same("f(n_1)", "f(n_2)", kSuffix));
  EXPECT_FALSE(Same("f_1()", "f_2()", kSuffix));
}

TEST(Suffixes, FollowThePattern) {
  const CompareOptions digits = {.names = Names::kIgnoreSuffix, .suffix_pattern = R"(\d+)"};
  EXPECT_TRUE(Same("ScheduleBlock(B1x) {}", "ScheduleBlock(B22x) {}", digits));
  EXPECT_FALSE(Same("ScheduleBlock(B1x) {}", "ScheduleBlock(B22x) {}", kSuffix));
  EXPECT_TRUE(Same("function f (_B) { B__reduce_init[0] = 0 }",
                   "function f (_B_1) { B_1__reduce_init[0] = 0 }",
                   {.names = Names::kIgnoreSuffix,
                    .suffix_pattern = R"((_\d+)+(?=__reduce_init$|_[a-z]+_temp_buffer|$))"}));
  EXPECT_THROW(IrEqual(Expr(1), Expr(2), {.names = Names::kIgnoreSuffix, .suffix_pattern = "("}),
               PatternError);
  const Stmt long_name = Bind(Var(std::string(60, 'a')), 1);
  for (const char* endless : {"(a*)*(a*)*b", R"((?=a\K))", R"((?<=\Ka))"}) {
    EXPECT_THROW(IrHash(long_name, {.names = Names::kIgnoreSuffix, .suffix_pattern = endless}),
                 PatternError);
  }
}

TEST(Alpha, RenamesEachDefinitionForItsScope) {
  EXPECT_TRUE(Same("for (i, 0, 2) for (i, 0, i) f(i)", "for (a, 0, 2) for (b, 0, a) f(b)", kAlpha));
  EXPECT_FALSE(
      Same("for (i, 0, 2) for (i, 0, 2) f(i)", "for (a, 0, 2) for (b, 0, 2) f(a)", kAlpha));
  EXPECT_TRUE(
      Same("int32 x = 1\n{ int32 x = x\n f(x) }", "int32 a = 1\nint32 b = a\nf(b)", kAlpha));
  EXPECT_TRUE(Same("f(Reduce(sum over (k), A[k], k))", "f(Reduce(sum over (r), A[r], k))", kAlpha));
  EXPECT_FALSE(
      Same("f(Reduce(sum over (k), A[k], k))", "f(Reduce(sum over (r), A[r], r))", kAlpha));
  EXPECT_TRUE(Same("ScheduleBlock(a) { u, v = axis.bind(0, 1)\n f(u) }",
                   "ScheduleBlock(b) { v, u = axis.bind(0, 1)\n f(v) }", kAlpha));
  EXPECT_TRUE(Same("function f (in A: int8[n], n: int32) { buffer T: int8[n] }",
                   "function g (in X: int8[m], m: int32) { buffer U: int8[m] }", kAlpha));
  EXPECT_FALSE(
      Same("buffer S\nbuffer T\ntensor V on S", "buffer S\nbuffer T\ntensor V on T", kAlpha));
  EXPECT_FALSE(Same("for (i, 0, 2) f(j)", "for (j, 0, 2) f(j)", kAlpha));
}

TEST(Alpha, RenamesFunctionsButNotOutsideCallees) {
  EXPECT_TRUE(Same("function f () { g() }\nfunction g () {}",
                   "function a () { b() }\nfunction b () {}", kAlpha));
  EXPECT_FALSE(Same("function f () { g() }\nfunction g () {}",
                    "function a () { g() }\nfunction b () {}", kAlpha));
  EXPECT_FALSE(Same("function exp (_A) { A[0] = exp(A[0]) }",
                    "function log (_A) { A[0] = log(A[0]) }", kAlpha));
}

TEST(Alpha, AFunctionPassedAsAValueFollowsItsRenaming) {
  const char* host = "function f () { launch(a) }\nfunction a () { x() }\nfunction b () { y() }";
  EXPECT_TRUE(Same(
      host, "function f () { launch(b) }\nfunction b () { x() }\nfunction a () { y() }", kAlpha));
  EXPECT_FALSE(Same(
      host, "function f () { launch(a) }\nfunction b () { x() }\nfunction a () { y() }", kAlpha));
  EXPECT_FALSE(Same("for (g, 0, n) g(g)", "for (h, 0, n) h(h)", kAlpha));
}

TEST(Alpha, SaysWhichNamePairsWithWhich) {
  EXPECT_EQ(
      MismatchOf("for (i, 0, 2) for (j, 0, 2) f(i)", "for (a, 0, 2) for (b, 0, 2) f(b)", kAlpha)
          .reason(),
      "i and b do not correspond: i on the left pairs with a, and b on the right pairs with j");
}

TEST(FreeVariables, PairOneToOne) {
  const CompareOptions map = {.map_free_variables = true};
  EXPECT_TRUE(Same("A[x] = x - y", "B[y] = y - x", map));
  EXPECT_FALSE(Same("f(x, y)", "f(z, z)", map));
  EXPECT_FALSE(Same("f(x, x)", "f(y, z)", map));
  EXPECT_FALSE(Same("f((x: int32))", "f((y: int64))", map));
  EXPECT_FALSE(Same("for (i, 0, 2) f(i)", "for (j, 0, 2) f(j)", map));
  EXPECT_TRUE(
      Same("f(n_1)", "f(n_2)", {.names = Names::kIgnoreSuffix, .map_free_variables = true}));
  EXPECT_FALSE(Same("f(n)", "f(m)", {.names = Names::kIgnoreSuffix, .map_free_variables = true}));
}

TEST(Ignoring, SkipsOnlyWhatItSays) {
  const CompareOptions ignore = {.ignore_annotations = true, .ignore_constant_data = true};
  EXPECT_TRUE(Same("ScheduleBlock(b) { read_buffers(_A[])\n attrs(k:1)\n f() @attrs(k:1) }",
                   "ScheduleBlock(b) { f() }", ignore));
  EXPECT_FALSE(Same("parallel for (i, 0, 2) {}", "for (i, 0, 2) {}", ignore));
  EXPECT_TRUE(Same("Constant(int8[2], [1, 2])", "Constant(int8[2], [1, 3])", ignore));
  EXPECT_FALSE(Same("Constant(int8[2], [1, 2])", "Constant(int8[1, 2], [1, 2])", ignore));
  EXPECT_FALSE(Same("Constant(int8[2], [1, 2])", "Constant(uint8[2], [1, 2])", ignore));
  EXPECT_THAT(MismatchOf("Constant(int8[2], [1, 2])", "Constant(int8[2], [1, 3])").reason(),
              HasSubstr("first at element 1"));
}

TEST(Commutative, SwapsButNeverRegroups) {
  const CompareOptions commutative = {.commutative = true};
  EXPECT_TRUE(Same("(a + b) * c == (d != e)", "(e != d) == c * (b + a)", commutative));
  EXPECT_TRUE(Same("min(1, 2)", "min(2, 1)", commutative));
  EXPECT_FALSE(Same("min(1.0f, 2.0f)", "min(2.0f, 1.0f)", commutative));
  EXPECT_FALSE(Same("min(a, b)", "min(b, a)", commutative));
  EXPECT_FALSE(Same("(a + b) + c", "a + (b + c)", commutative));
  EXPECT_FALSE(Same("a - b", "b - a", commutative));
  EXPECT_FALSE(Same("a and b", "b and a", commutative));
  EXPECT_TRUE(Same("for (i, 0, 2) for (j, 0, 2) f(i + j, i)",
                   "for (b, 0, 2) for (a, 0, 2) f(a + b, b)",
                   {.names = Names::kAlpha, .commutative = true}));
}

TEST(Commutative, UnpairedNamesKeepTheirWrittenOrder) {
  const CompareOptions both = {.map_free_variables = true, .commutative = true};
  EXPECT_TRUE(Same("f(x, x + y)", "f(a, b + a)", both));
  EXPECT_TRUE(Same("f(x + y, x)", "f(a + b, a)", both));
  EXPECT_FALSE(Same("f(x + y, x)", "f(b + a, a)", both));
}

TEST(MatchSharing, TellsADagFromItsTree) {
  const Var x("x");
  const auto dag = [&] {
    const Expr sum = x + 1;
    return sum * sum;
  };
  EXPECT_TRUE(Same(dag(), (x + 1) * (x + 1)));
  EXPECT_FALSE(Same(dag(), (x + 1) * (x + 1), {.match_sharing = true}));
  EXPECT_TRUE(Same(dag(), dag(), {.match_sharing = true}));
  EXPECT_TRUE(Same(Parse("(1.5 + 1.5) * (1.5 + 1.5)"), (Expr(1.5) + 1.5) * (Expr(1.5) + 1.5),
                   {.match_sharing = true}));
}

TEST(AttributeValues, CompareByValueInAnyOrder) {
  EXPECT_TRUE(
      Same("f() @attrs(a:nan, b:{x:[1, [2]], y:s})", "f() @attrs(b:{y:s, x:[1, [2]]}, a:-nan)"));
  EXPECT_FALSE(Same(Attr(1), Attr(1.0)));
  EXPECT_FALSE(Same(Attr(1), Attr(true)));
  EXPECT_FALSE(Same(Attr(1), Attr("1")));
  EXPECT_FALSE(Same(Attr(0.0), Attr(-0.0)));
  const char* keyed = "for (i, 0, 2) for (j, 0, 2) @attrs(m:vars{i:1, j:2}) {}";
  EXPECT_TRUE(Same(keyed, "for (z, 0, 2) for (a, 0, 2) @attrs(m:vars{a:2, z:1}) {}", kAlpha));
  EXPECT_FALSE(Same(keyed, "for (j, 0, 2) for (i, 0, 2) @attrs(m:vars{i:1, j:2}) {}", kAlpha));
  EXPECT_TRUE(Same("f() @attrs(m:vars{x:1, y:2})", "f() @attrs(m:vars{b:1, a:2})",
                   {.map_free_variables = true}));
}

TEST(AttributeValues, PathsNameWhatIsMissing) {
  const Mismatch item = MismatchOf("f() @attrs(a:[1, [2]])", "f() @attrs(a:[1, [2, 3]])");
  EXPECT_EQ(ToString(item.lhs_path), R"(attrs["a"][1][missing 1])");
  EXPECT_EQ(ToString(item.rhs_path), R"(attrs["a"][1][1])");
  const Mismatch key = MismatchOf("f() @attrs(a:1, b:2, c:3)", "f() @attrs(a:1, c:3)");
  EXPECT_EQ(ToString(key.lhs_path), R"(attrs["b"])");
  EXPECT_EQ(ToString(key.rhs_path), R"(attrs[missing "b"])");
  const Mismatch in_copy = MismatchOf("function f () @attrs(a:1) {}",
                                      "function f () @attrs(a:2) {}", {.commutative = true});
  EXPECT_EQ(ToString(in_copy.lhs_path), R"(attrs["a"])");
  const Mismatch var = MismatchOf("for (i, 0, 2) @attrs(m:vars{}) {}",
                                  "for (j, 0, 2) @attrs(m:vars{j:1}) {}", kAlpha);
  EXPECT_EQ(ToString(var.lhs_path), R"(attrs["m"][missing "j"])");
}

TEST(Roots, RedundantBracesMakeNoDifference) {
  const Expr call = Apply("f");
  EXPECT_TRUE(Same(call, Body(Make(Evaluate{call}))));
  EXPECT_TRUE(Same(Make(Evaluate{call}), Body(Make(Evaluate{call})), kAlpha));
  EXPECT_EQ(ToString(MismatchOf("A[0] = 1", "A[0] = 1\nf()").lhs_path), "[missing 1]");
}

TEST(Tracing, LogsAMismatchOnlyWhenAskedTo) {
  const auto logged = [](int verbosity) {
    testing::internal::CaptureStderr();
    FLAGS_v = verbosity;
    EXPECT_FALSE(IrEqual(Parse("A[0] = 1"), Parse("A[0] = 2")));
    FLAGS_v = 0;
    return testing::internal::GetCapturedStderr();
  };
  EXPECT_EQ(logged(0), "");
  EXPECT_THAT(logged(1), HasSubstr("the literals differ: 1 vs 2"));
}

TEST(Containers, UseTheOptions) {
  const std::vector<Node> programs = {Parse("for (i, 0, 2) f(i)"), Parse("for (j, 0, 2) f(j)"),
                                      Parse("for (i, 0, 2) f(i)")};
  EXPECT_EQ(
      (std::unordered_set<Node, IrHasher, IrEqualTo>(programs.begin(), programs.end()).size()), 2);
  EXPECT_EQ((boost::unordered_flat_set<Node, IrHasher, IrEqualTo>(programs.begin(), programs.end(),
                                                                  0, {kAlpha}, {kAlpha})
                 .size()),
            1);
}

TEST(Deduplicate, GivesTheSameGroupsOnAnyNumberOfThreads) {
  std::vector<Node> programs;
  std::mt19937_64 random(3);
  for (int i = 0; i < 600; ++i)
    programs.push_back(RandomProgram(random() % 60, RandomVariation(random)));
  const Groups groups = Deduplicate(programs, kAlpha, 1);
  for (std::size_t i = 0; i < programs.size(); ++i) {
    const auto first = std::find_if(programs.begin(), programs.end(), [&](const Node& other) {
      return IrEqual(other, programs[i], kAlpha);
    });
    ASSERT_EQ(groups.first_of[groups.group_of[i]], first - programs.begin());
  }
  for (const unsigned threads : {0, 2, 7})
    EXPECT_EQ(Deduplicate(programs, kAlpha, threads).group_of, groups.group_of);
  EXPECT_TRUE(Deduplicate(std::vector<Expr>()).first_of.empty());
}

bool SameFault(const char* name, const CompareOptions& options = {}) {
  return Same(Fault(name, "left"), Fault(name, "right"), options);
}
Mismatch FaultMismatch(const char* name) {
  return FirstMismatch(Fault(name, "left"), Fault(name, "right")).value();
}

TEST(EqualFaults, CommutedOperands) {
  EXPECT_FALSE(SameFault("equal.commuted-operands"));
  EXPECT_TRUE(SameFault("equal.commuted-operands", {.commutative = true}));
}

TEST(EqualFaults, ConstantValue) {
  std::mt19937_64 random(4);
  for (int i = 0; i < 200; ++i)
    EXPECT_FALSE(SameFault("equal.constant-value", RandomOptions(random)));
}

TEST(EqualFaults, FreeVariables) {
  EXPECT_FALSE(SameFault("equal.free-variables"));
  EXPECT_FALSE(SameFault("equal.free-variables", kAlpha));
  EXPECT_TRUE(SameFault("equal.free-variables", {.map_free_variables = true}));
}

TEST(EqualFaults, HiddenType) {
  EXPECT_EQ(FaultMismatch("equal.hidden-type").reason(),
            "the type of buffer T differs: float16 vs float32");
  EXPECT_NE(Print(Fault("equal.hidden-type", "left")), Print(Fault("equal.hidden-type", "right")));
}

TEST(EqualFaults, InsertedStatement) {
  const Diff diff =
      IrDiff(Fault("equal.inserted-statement", "left"), Fault("equal.inserted-statement", "right"));
  ASSERT_EQ(diff.size(), 1);
  EXPECT_EQ(diff.differences[0].kind, Difference::Kind::kInserted);
  EXPECT_EQ(diff.differences[0].reason, "only the right has this statement: B[1] = 5.0f");
}

TEST(EqualFaults, LiteralWidth) {
  const auto func = Downcast<LoweredFunc>(Fault("equal.literal-width", "program"));
  EXPECT_FALSE(
      Same(func->body->stmts[0].As<Store>()->value, func->body->stmts[1].As<Store>()->value));
  EXPECT_EQ(MismatchOf("1", "1ll").reason(),
            "the literals have different types, int32 vs int64: 1 vs 1ll");
}

TEST(EqualFaults, LoopKind) {
  EXPECT_EQ(FaultMismatch("equal.loop-kind").reason(),
            "the kind of loop i differs: serial vs unroll");
}

TEST(EqualFaults, StoreValue) {
  EXPECT_EQ(ToString(FaultMismatch("equal.store-value").lhs_path),
            "body.stmts[0].body.stmts[0].value");
}

TEST(EqualFaults, TinyFloatsAndNan) {
  EXPECT_FALSE(SameFault("equal.tiny-floats-and-nan"));
  EXPECT_TRUE(
      Same(Fault("equal.tiny-floats-and-nan", "left"), Fault("equal.tiny-floats-and-nan", "left")));
  EXPECT_TRUE(Same(Expr(std::nan("1")), Expr(-std::nan("2"))));
  EXPECT_TRUE(Same("Constant(float32[1], [nan])", "Constant(float32[1], [-nan])"));
}

// Users store hashes. If one of these moves, kIrHashVersion has to move too.
TEST(EqualFaults, StableHash) {
  const Node program = Fault("equal.stable-hash", "program");
  const CompareOptions all = {.names = Names::kAlpha,
                              .map_free_variables = true,
                              .ignore_annotations = true,
                              .ignore_constant_data = true,
                              .commutative = true,
                              .match_sharing = true};
  EXPECT_EQ(kIrHashVersion, 1);
  EXPECT_EQ(IrHash(program), 0x1a5bcd72501e9101U);
  EXPECT_EQ(IrHash(program, kSuffix), 0x65d295d2f0f1deefU);
  EXPECT_EQ(IrHash(program, kAlpha), 0x2c7a2a2b4144f926U);
  EXPECT_EQ(IrHash(program, all), 0x30e0056384e58292U);
  // One value for every kind of node under every option.
  const Node every_node = Parse(ReadFile(InProject("tests/compare/every_node.ir")));
  std::mt19937_64 random(5);
  std::uint64_t digest = 0;
  for (int i = 0; i < 500; ++i) digest = digest * 31 + IrHash(every_node, RandomOptions(random));
  EXPECT_EQ(digest, 0x5b306fb036d707faU);
}

TEST(Suffixes, TheDefaultPatternMeansWhatItsRegexDoes) {
  const CompareOptions built_in = {.names = Names::kIgnoreSuffix, .map_free_variables = true};
  CompareOptions searched = built_in;
  searched.suffix_pattern = "(?:" + built_in.suffix_pattern + ")";
  const std::string_view letters = "a_1\n";
  for (int length = 1; length <= 6; ++length) {
    for (int code = 0; code < 1 << (2 * length); ++code) {
      std::string name;
      for (int i = 0; i < length; ++i) name += letters[(code >> (2 * i)) % 4];
      ASSERT_EQ(IrHash(Var(name), built_in), IrHash(Var(name), searched)) << name;
    }
  }
  std::string name = "a";
  while (name.size() < 1'000'000) name += "_1";
  EXPECT_TRUE(IrEqual(Var(name), Var("a"), built_in));
  EXPECT_FALSE(IrEqual(Var(name + 'x'), Var("a"), built_in));
}

}  // namespace
}  // namespace cinn_ir::test
