#include <cinn_ir/builder.h>
#include <cinn_ir/compute.h>
#include <cinn_ir/gtest.h>
#include <cinn_ir/parser.h>
#include <cinn_ir/passes.h>
#include <cinn_ir/printer.h>
#include <cinn_ir/verify.h>
#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "support/effort.h"
#include "support/files.h"

namespace cinn_ir {
namespace {

using test::Fault;

constexpr const char* kHead =
    "function f (inout A: int32[64], inout B: int32[64], inout M: float32[4, 8], "
    "inout X: float32[8], n: int32, m: int32) {\n";

/// Statements may be separated by `;`.
Node Func(std::string body) {
  std::replace(body.begin(), body.end(), ';', '\n');
  return Parse(kHead + body + "\n}");
}

void Expect(const std::string& pass, const std::string& before, const std::string& after) {
  const PassResult result = RunPasses(Func(before), {pass});
  EXPECT_IR_EQ(result.program, Func(after), {.names = Names::kAlpha}) << before;
  EXPECT_EQ(result.changed, before != after) << before;
}

void ExpectKept(const std::string& pass, const std::string& body) { Expect(pass, body, body); }

TEST(Simplify, GuessesNoTypeInADump) {
  for (const char* kept :
       {"B[0] = s - s", "B[0] = s + t - t", "if (s == s) f()", "if (t < 3 and s - s) f()",
        "B[0] = 2.0f * (s + 1 - s)", "if (int32(s + t - t) == int32(s)) f()",
        "B[select(s == s, 0, 1) + 1] = 0", "for (i, 0, int32(s + t - t)) if (i < int32(s)) f()",
        "if (t < s + t) B[0] = s + u - u",
        "function f (_A, s @range(0, 1)) { A[0] = select(s * s == s, 1, 2) }",
        "function f (_A, s @range(0, t), t) { A[s] = select(t - t == t - t, 1, 2) }"})
    EXPECT_FALSE(Simplify(Parse(kept)).changed) << kept;
  EXPECT_IR_EQ(Simplify(Parse("for (i, s - s, t) if (i < t) B[s + i - s] = A[t - t]")).program,
               "for (i: unknown, 0, t) B[i] = A[0]");
}

TEST(Simplify, KnowsNoBoundsOfAnAxisOfAnOpaqueType) {
  ExpectKept("simplify", "A[0] = Reduce(sum over (k: mine reduce(0, 2)), select(k < 2, 1, 2), 0)");
}

TEST(Simplify, DropsNoLiteralThatMayWidenInADump) {
  for (const char* kept :
       {"B[0] = 1ll * A[0] * A[1]", "B[0] = (A[0] + 0) * A[1]", "B[1ll * s * t] = 1",
        "B[0] = (s + 0) * s", "for (i, 0, s * 1ll) B[i] = i * 2000000000",
        "for (i, 0, 4) B[i] = select(true, A[i], 0) * A[i]"})
    EXPECT_FALSE(Simplify(Parse(kept)).changed) << kept;
  EXPECT_IR_EQ(Simplify(Parse("B[s * 1ll] = A[t + 0] * 1.0f")).program, "B[s] = A[t]");
}

TEST(Cse, MindsADumpsTemporaryThatMayBeAViewOfAnOutput) {
  const auto merges = [](const std::string& last) {
    return Cse(Parse("function f (_B) {\nB[1] = B[0] + 1\nT[0] = 7\nB[2] = B[0] + 1\n" + last +
                     "}"))
        .changed;
  };
  EXPECT_FALSE(merges(""));
  EXPECT_FALSE(
      Cse(Parse("function f (_B) {\nB[1] = T[0] + 1\nB[0] = 7\nB[2] = T[0] + 1 }")).changed);
  EXPECT_TRUE(merges("B[3] = T[0]"));
}

TEST(Cse, KnownFaults) {
  for (const char* name : {"cse.guarded-division", "cse.impure-calls", "cse.let-past-store"}) {
    const PassResult result = RunPasses(Fault(name, "before"), {"cse", "simplify", "lower"});
    EXPECT_FALSE(result.changed) << name;
    EXPECT_IR_NE(result.program, Fault(name, "wrong"), {.names = Names::kAlpha});
  }
  EXPECT_IR_EQ(Cse(Fault("cse.unrelated-store", "before")).program,
               Fault("cse.unrelated-store", "right"), {.names = Names::kAlpha});
  EXPECT_IR_EQ(Cse(Fault("cse.stable-order", "program")).program,
               R"(function f (out B: int32[2], n: int32, m: int32) {
                    int32 cse0 = n + 1
                    int32 cse1 = m + 2
                    B[0] = cse0 * cse1
                    B[1] = cse1 - cse0
                  })");
  EXPECT_EQ(Cse(Fault("cse.linear-cost", "program")).func()->body->stmts.size(), 6U);
}

TEST(Cse, BindsAtTheDeepestScopeThatCoversTheUses) {
  Expect("cse", "for (i, 0, n) { A[i] = (n + m) * (n + m) }",
         "for (i, 0, n) { int32 t = n + m; A[i] = t * t }");
  Expect("cse", "if (n > 0) { A[0] = n * m } else { B[0] = n * m }",
         "int32 t = n * m; if (n > 0) { A[0] = t } else { B[0] = t }");
  Expect("cse", "int32 t = n + m; A[0] = t * 2; B[0] = (n + m) * 2",
         "int32 t = n + m; int32 u = t * 2; A[0] = u; B[0] = u");
  ExpectKept("cse", "for (i, 0, 4) { A[i] = i + 1 }; for (i, 0, 4) { B[i] = i + 1 }");
  ExpectKept("cse", "A[0] = n + 1; for (n, 0, 4) { B[n] = n + 1 }");
}

TEST(Cse, KnowsWhichWritesEndReuse) {
  Expect("cse", "B[0] = A[n]; A[n + 1] = 0; B[1] = A[n]",
         "int32 t = A[n]; B[0] = t; A[n + 1] = 0; B[1] = t");
  Expect("cse", "B[0] = A[9]; for (i, 0, 9) { A[i] = A[9] }",
         "int32 t = A[9]; B[0] = t; for (i, 0, 9) { A[i] = t }");
  ExpectKept("cse", "B[0] = A[n]; A[m] = 0; B[1] = A[n]");
  ExpectKept("cse", "B[0] = A[0]; for (i, 0, 4) { B[i] = A[0]; A[i] = i }");
  ExpectKept("cse", "tensor V: int32[8, 8] on A; B[0] = A[9]; V[1, 1] = 0; B[1] = A[9]");
  ExpectKept("cse", "B[0] = A[0]; g(); B[1] = A[0]");
  ExpectKept("cse", "B[0] = A[0]; __syncthreads(); B[1] = A[0]");
  ExpectKept("cse", "B[0] = A[0] + g() + A[0]");
}

TEST(Cse, ReusesALoadPastAnyNumberOfOtherElements) {
  const Tensor a("A", kInt32, {8192});
  const Tensor b("B", kInt32, {2});
  const Var n("n");
  const auto is_reused = [&](FunctionRef<Expr(int)> index, int read) {
    std::vector<Stmt> stmts = {Assign(b(0), a(index(read)))};
    for (int i = 0; i < 1000; ++i) stmts.push_back(Assign(a(index(i * 617 % 1000 * 2)), 0));
    stmts.push_back(Assign(b(1), a(index(read))));
    const LoweredFunc after = Cse(Function("f", {InOut(a), Out(b), In(n)}, stmts)).func();
    return after->body->stmts.back().As<Store>()->value.Is<VarNode>();
  };
  for (const int read : {0, 1, 30, 777, 1234, 1998, 1999, 4000}) {
    const bool is_written = read % 2 == 0 && read < 2000;
    EXPECT_EQ(is_reused([](int i) { return Expr(i); }, read), !is_written) << read;
    EXPECT_EQ(is_reused([&](int i) { return n + i; }, read), !is_written) << read;
  }
  std::string loops;
  for (int i = 0; i < 300; ++i)
    loops += "for (i, 0, " + std::string(i == 170 ? "10" : "9") + ") { A[i] = 0 };";
  Expect("cse", "B[0] = A[10];" + loops + "B[1] = A[10]",
         "int32 t = A[10]; B[0] = t;" + loops + "B[1] = t");
  ExpectKept("cse", "B[0] = A[9];" + loops + "B[1] = A[9]");
}

TEST(Cse, LeavesTrapsUnderTheirGuards) {
  ExpectKept("cse", "B[0] = select(n > 0, A[n], 0) + select(m > 0, A[n], 1)");
  ExpectKept("cse", "if (n != 0 and m / n > m / n) { B[0] = 1 }");
  ExpectKept("cse", "for (i, 0, n) { B[i] = A[m] }; for (i, 0, n) { B[i] = A[m] }");
  Expect("cse", "B[0] = select(n > 0, A[n], 0) + A[n]",
         "int32 t = A[n]; B[0] = select(n > 0, t, 0) + t");
}

TEST(Cse, HeedsDeclaredEffectsAndRecompute) {
  const Node calls = Func("B[0] = g(n) @type(int32); B[1] = g(n) @type(int32)");
  EXPECT_FALSE(Cse(calls).changed);
  EXPECT_IR_EQ(Cse(calls, {{{"g", Effect::kPure}}}).program,
               Func("int32 cse0 = g(n) @type(int32); B[0] = cse0; B[1] = cse0"));
  ExpectKept("cse", "X[0] = exp(X[7]); X[1] = exp(X[7]) @attrs(recompute:true)");
  ExpectKept("cse", "A[0] = n * m; ScheduleBlock(B) { attrs(recompute:1); B[0] = n * m }");
}

TEST(Cse, MergesConstantsByValue) {
  Expect("cse", "A[0] = Constant(int32[2], [1, 2])[n]; B[0] = Constant(int32[2], [1, 2])[m]",
         "int32* c = Constant(int32[2], [1, 2]); A[0] = c[n]; B[0] = c[m]");
  ExpectKept("cse", "A[0] = Constant(int32[2], [1, 2])[n]; B[0] = Constant(int32[2], [1, 3])[m]");
}

TEST(Simplify, FoldsIndicesGuardsAndLoops) {
  Expect("simplify",
         "for (i, 0, 8) { for (j, 0, 4) { if (j < 4) { A[(i * 4 + j) / 4] = 2 * 3 } } }",
         "for (i, 0, 8) { for (j, 0, 4) { A[i] = 6 } }");
  Expect("simplify", "for (i, 3, 3) { A[i] = 0 }; for (i, 0, n) { if (i < 0) { A[i] = 1 } }", "");
  Expect("simplify", "X[0] = X[1] * 1.0f + (0.5f + 0.25f)", "X[0] = X[1] + 0.75f");
}

TEST(Simplify, KeepsBitsWrappingAndEffects) {
  ExpectKept("simplify", "X[0] = X[1] + 0.0f; X[1] = X[2] * 0.0f; X[2] = X[3] - X[3]");
  ExpectKept("simplify", "A[0] = n * 4 / 4; A[1] = g() @type(int32) * 0; A[2] = 1 / 0");
}

TEST(Simplify, TakesNestedMaxima) {
  std::string nested = "n";
  for (int i = 2; i < 60; ++i) nested = "max(" + nested + ", m * " + std::to_string(i) + ")";
  ExpectKept("simplify", "A[" + nested + "] = 0");
}

TEST(Lower, ExpandsReductionsAndFlattens) {
  Expect("lower",
         "for (i, 0, 4) { ScheduleBlock(X) { v = axis.bind(i);"
         "X[v] = Reduce(sum over (k: reduce(0, 8)), M[v, k], 0.0f) } }",
         "for (i, 0, 4) { X[i] = 0.0f; for (k, 0, 8) { X[i] = X[i] + M[i * 8 + k] } }");
  EXPECT_IR_EQ(
      Lower(
          Parse(
              "function f (out A: int8[65536, 65536], i: int32, j: int32) { A[i, j] = (int8_t)0 }"))
          .program,
      "function f (out A: int8[65536, 65536], i: int32, j: int32) {"
      "A[int64(i) * 65536ll + int64(j)] = (int8_t)0 }");
}

TEST(Lower, KeepsTheOrderOfEffectsAroundAReduction) {
  const std::string total = "buffer t: int32[1];";
  const std::string loop = "t[0] = 0; for (k, 0, 8) { t[0] = t[0] + B[k] }";
  const std::string reduce = "Reduce(sum over (k: reduce(0, 8)), B[k], 0)";
  Expect("lower", "A[0] = g() @type(int32) + " + reduce + " + h() @type(int32)",
         "int32 e = g() @type(int32);" + total + loop + "; A[0] = e + t[0] + h() @type(int32)");
  Expect("lower", "A[0] = select(n > 0, g() @type(int32) * " + reduce + ", 1)",
         "bool c = n > 0; int32 e = select(c, g() @type(int32), 0);" + total +
             "bool needed = c; if (needed) {" + loop + "}; A[0] = select(c, e * t[0], 1)");
}

TEST(Lower, ShrinksOnlyWhatNoIterationCarries) {
  Expect("lower",
         "buffer T: int32[64]; for (i, 0, 16) { for (j, 0, 4) { T[i * 4 + j] = A[j] };"
         "for (j, 0, 4) { B[j] = T[i * 4 + j] } }",
         "for (i, 0, 16) { buffer T: int32[4]; for (j, 0, 4) { T[j] = A[j] };"
         "for (j, 0, 4) { B[j] = T[j] } }");
  ExpectKept("lower",
             "buffer T: int32[8]; for (i, 0, 8) { T[i] = A[i]; if (i > 0) { B[i] = T[i - 1] } }");
}

TEST(Lower, KeepsTheWrappingOfANarrowAxis) {
  Expect("lower", "A[0] = Reduce(sum over (k: int8 reduce(0, 200)), int32(k), 0)",
         "A[0] = 0; for (w, 0ll, 200ll) { int8 k = int8(w); A[0] = A[0] + int32(k) }");
  ExpectKept("lower", "unroll for (i: uint64, -1, 3) { A[0] = A[0] + int32(i) }");
  ExpectKept("simplify",
             "A[0] = Reduce(sum over (k: int32 reduce(2147483646ll, 2147483650ll)),"
             "select(k < 0, 1, 2), 0)");
}

TEST(Lower, KeepsATemporaryThatASizeReads) {
  const std::string fill = "buffer T: int32[8]; for (i, 0, 8) { T[i] = A[i] };";
  for (const char* sized :
       {"buffer W: int32[T[3]]", "buffer W: int32[8] @strides(T[3])", "tensor W: int32[T[3]] on B"})
    ExpectKept("lower", fill + sized + "; W[7] = 1; A[0] = W[7]");
}

TEST(Lower, MakesNoSizeThatVerifyRefuses) {
  ExpectKept("lower", "unroll for (i, -1, 3) { if (n > 9) { buffer W: int32[i] } }");
  ExpectKept("lower", "unroll for (i, 63, 66) { tensor W: int32[i] on B; W[0] = 1 }");
  Expect("lower", "ScheduleBlock(S) { v = axis.bind(65); tensor W: int32[v] on B; W[0] = 1 }",
         "int32 v = 65; tensor W: int32[v] on B; W[0] = 1");
}

TEST(Lower, UnrollsAndVectorizes) {
  Expect("lower", "unroll for (i, 0, 2) { A[i] = i + 1 }", "A[0] = 1; A[1] = 2");
  Expect("lower", "vectorize[4] for (i, 0, 10) { A[i] = B[i] + n }",
         "for (i, 0, 2) { A[Ramp(i * 4,1,4)] = B[Ramp(i * 4,1,4)] + Broadcast(n,4) };"
         "for (i, 8, 10) { A[i] = B[i] + n }");
  Expect("lower", "vectorize[4] for (i, 0, 4) { A[i] = select(i < n, B[i], 0) }",
         "for (i, 0, 4) { A[i] = select(i < n, B[i], 0) }");
}

TEST(Lower, UnrollsALoopThatHidesASize) {
  const std::string head = "function f (inout B: int32[n], n: int32) {\n";
  EXPECT_IR_EQ(Lower(Parse(head + "unroll for (n, 0, 2) { B[n] = n } }")).program,
               head + "B[0] = 0\nB[1] = 1 }");
}

TEST(Passes, TakeModulesAndRejectBadInput) {
  const std::string func = " (out B: int32[1], n: int32) { B[0] = (n + 1) * (n + 1) }\n";
  const Node module =
      Cse(Parse("Module m {\nfunction f" + func + "function g" + func + "}")).program;
  for (const LoweredFunc& each : module.As<ModuleNode>()->functions) {
    EXPECT_EQ(each->body->stmts.size(), 2U);
  }
  for (const char* pass : {"cse", "simplify", "lower"}) {
    EXPECT_THROW(RunPasses(Func("A[0] = missing"), {pass}), VerifyError);
  }
  EXPECT_THROW(RunPasses(module, {"inline"}), Error);
  EXPECT_THROW(Compute("B", {2, 2}, [](const Var& i) -> Expr { return i; }), BuildError);
}

/// A copy in which no inner node is shared.
Node AsTree(const Node& node) { return Parse(Print(node)); }

// A large node is looked at once for all the statements that share it, if it means the same there.
TEST(Passes, TreatASharedExpressionAsItsCopies) {
  const Tensor a("A", kInt32, {64});
  const Tensor b("B", kInt32, {64});
  const Var n("n");
  for (const Expr& seed : {Expr(n % 8), Expr(a(n))}) {
    Expr large = seed;
    for (int i = 0; i < 150; ++i) large = large * (n + i);
    const Stmt use = Assign(b(0), large);
    const auto again = [&] { return Assign(b(1), large); };
    const std::vector<Stmt> between = {Assign(b(2), 0),
                                       Assign(a(n), 0),
                                       Loop(n, 0, 4, again()),
                                       Loop(n, 8, 20, again()),
                                       Loop(Var("i"), 0, 4, {again(), Assign(a(n), 0)}),
                                       If(n >= 0 && n < 8, again()),
                                       Body{Bind(n, 3), again()},
                                       Make(Evaluate{Apply("g")})};
    for (const Stmt& first : between) {
      for (const Stmt& second : between) {
        const Node func = Function("f", {InOut(a), InOut(b), In(n)}, {first, use, second, again()});
        for (const char* pass : {"cse", "simplify"}) {
          EXPECT_IR_EQ(RunPasses(func, {pass}).program, RunPasses(AsTree(func), {pass}).program);
        }
      }
    }
  }
}

TEST(Passes, TakeDeepChainsAndDags) {
  const Tensor out("B", kInt32, {1});
  const Var n("n");
  Expr chain = n;
  for (int i = 0; i < test::Scaled(200'000); ++i) chain = chain * n;
  Expr dag = out(0);
  for (int i = 0; i < 1'000; ++i) dag = Where(dag < n, dag * dag, dag);
  const auto func = [&](const Expr& value) {
    return Function("f", {InOut(out), In(n)}, Assign(out(0), value));
  };
  EXPECT_FALSE(RunPasses(func(chain), {"simplify", "lower", "cse"}).changed);
  EXPECT_EQ(RunPasses(func(dag), {"simplify", "lower", "cse"}).func()->body->stmts.size(), 1'001U);
}

TEST(Passes, TakeADeepChainOfNoKnownType) {
  const Var s("s", kUnknownType);
  const Tensor out("B", kInt32, {1});
  Expr chain = s;
  for (int i = 0; i < test::Scaled(200'000); ++i) chain = Make(Mul{chain, s});
  const Stmt guarded = Make(IfThenElse{Make(LT{chain, s}), Assign(out(0), 1)});
  EXPECT_FALSE(RunPasses(guarded, {"simplify", "lower", "cse"}).changed);
}

TEST(Simplify, KeepsARedeclaredBufferInItsOwnScope) {
  for (const char* name : {"U", "A"}) {
    const LoweredFunc func =
        ParseFunc(fmt::format(R"(function f (in A: float32[2], out B: float32[2]) {{
      buffer U: float32[2]
      for (i, 0, 0) {{ U[i] = A[i] }}
      buffer {0}: float32[3]
      {0}[2] = 1.0f
      B[0] = {0}[2]
    }})",
                              name));
    const LoweredFunc result = Simplify(func).func();
    EXPECT_TRUE(FindProblems(result).empty()) << result;
    EXPECT_IR_EQ(result, Print(result));
  }
}

}  // namespace
}  // namespace cinn_ir
