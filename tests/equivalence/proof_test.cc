// Pairs that are proved, each beside a near miss that is not.
#include <cinn_ir/ir_schedule.h>
#include <cinn_ir/passes.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "equivalence/judged.h"

namespace cinn_ir::test {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr const char* kVectors = "in A: float32[n], out B: float32[n], n: int32";
constexpr const char* kSum = "B[0] = 0.0f\n for (k, 0, 12) { B[0] = B[0] + A[k] }";
constexpr const char* kTwelve = "in A: float32[12], out B: float32[1]";

TEST(Proof, SplitsASymbolicLoop) {
  const char* copy = "for (i, 0, n) { B[i] = A[i] * 2.0f }";
  const auto split = [&](const char* count, const char* guard) {
    return Judged(kVectors, copy,
                  fmt::format("for (o, 0, {}) {{ for (i, 0, 4) {{ if ({}) {{ B[o * 4 + i] = 2.0f * "
                              "A[o * 4 + i] }} }} }}",
                              count, guard));
  };
  EXPECT_EQ(Summary(split("(n + 3) / 4", "o * 4 + i < n")), kExact);
  EXPECT_THAT(split("(n + 3) / 4", "o * 4 + i < n").assumptions,
              Contains("n is from 0 to 1073741824"));
  EXPECT_THAT(Summary(split("n / 4", "o * 4 + i < n")), HasSubstr("left as it was"));
  EXPECT_EQ(split("(n + 3) / 4", "o * 4 + i <= n").counterexample->fault, RunFault::kOutOfRange);
}

TEST(Proof, FusesAndFlattensSymbolicLoops) {
  const char* parameters = "in A: float32[n, m], out B: float32[m, n], n: int32, m: int32";
  const char* transpose = "for (i, 0, n) { for (j, 0, m) { B[j, i] = A[i, j] } }";
  EXPECT_EQ(Summary(Judged(parameters, transpose, "for (f, 0, n * m) { B[f % m, f / m] = A[f] }")),
            kExact);
  EXPECT_EQ(Summary(Judged(parameters, transpose,
                           "for (i, 0, n) { for (j, 0, m) { B[j * n + i] = A[i * m + j] } }")),
            kExact);
  EXPECT_EQ(Judged(parameters, transpose, "for (f, 0, n * m) { B[f] = A[f] }").verdict,
            Verdict::kDifferent);
}

TEST(Proof, TellsTheOrderOfAReductionFromItsTerms) {
  const auto sum = [](const char* loops) {
    return Summary(Judged(kTwelve, kSum, fmt::format("B[0] = 0.0f\n{}", loops)));
  };
  EXPECT_EQ(sum("for (a, 0, 3) { for (b, 0, 4) { B[0] = A[a * 4 + b] + B[0] } }"), kExact);
  EXPECT_EQ(sum("for (a, 0, 6) { B[0] = B[0] + A[a * 2]\n B[0] = B[0] + A[a * 2 + 1] }"), kExact);
  EXPECT_EQ(sum("for (b, 0, 4) { for (a, 0, 3) { B[0] = B[0] + A[a * 4 + b] } }"), kRounded);
  EXPECT_EQ(sum("for (a, 0, 6) { B[0] = B[0] + (A[a * 2] + A[a * 2 + 1]) }"), kRounded);
  EXPECT_EQ(sum("for (k, 0, 12) { B[0] = B[0] + A[11 - k] }"), kRounded);
  EXPECT_THAT(sum("for (k, 0, 12) { B[0] = B[0] + A[k / 2 * 2] }"), StartsWith("different"));
  EXPECT_THAT(sum("for (k, 0, 13) { B[0] = B[0] + A[k % 12] }"), StartsWith("different"));
  EXPECT_THAT(sum("for (k, 1, 12) { B[0] = B[0] + A[k] }"), StartsWith("different"));
}

TEST(Proof, FollowsAnAccumulatorThroughACopy) {
  EXPECT_EQ(Summary(Judged(kTwelve, kSum, R"(B[0] = 0.0f
    for (a, 0, 3) {
      buffer T: float32[1]
      T[0] = B[0]
      for (b, 0, 4) { T[0] = T[0] + A[a * 4 + b] }
      B[0] = T[0]
    })")),
            kExact);
}

TEST(Proof, FindsTheOneReadOfAStencilThatComesTooEarly) {
  const auto judge = [](const std::string& lag) {
    const char* sum = "T[j] + T[j + 1] + T[j + 2] + T[j + 3] + T[j + 4]";
    return Judged("in A: float32[24], inout T: float32[24], out B: float32[20]",
                  fmt::format("for (i, 0, 24) T[i] = A[i]\nfor (j, 0, 20) B[j] = {}", sum),
                  fmt::format(R"(for (i, 0, 24) {{ T[i] = A[i]
                    int32 j = i - {}
                    if (j >= 0 and j < 20) B[j] = {} }})",
                              lag, sum),
                  {.bounded_fallback = false});
  };
  EXPECT_EQ(Summary(judge("4")), kExact);
  EXPECT_EQ(judge("3").verdict, Verdict::kDifferent);
}

TEST(Proof, BlamesNoHoistForAFaultOnEveryPathOfBefore) {
  const auto judge = [](const char* otherwise) {
    const auto func = [&](const char* first, const char* value) {
      return Parse(fmt::format(
          R"(function f (in A: float32[1], in C: float32[4], out B: float32[1], n: int32) {{ {}
               if (A[0] > 0.0f) {{ B[0] = {} }} else {{ B[0] = {} }} }})",
          first, value, otherwise));
    };
    return IrEquivalent(func("", "C[n]"), func("float32 c = C[n]", "c"));
  };
  EXPECT_EQ(judge("C[n] * 2.0f").verdict, Verdict::kUnknown);
  EXPECT_EQ(judge("2.0f").verdict, Verdict::kDifferent);
}

TEST(Proof, BlamesAfterForNoFaultThatBeforeHidesInData) {
  const auto judge = [](const char* more, const char* before, const char* after) {
    const auto func = [&](const char* value) {
      return Parse(
          fmt::format("function f (in A: float32[4], in I: int32[1], out B: float32[4]{}) {{"
                      "  for (i, 0, 4) B[i] = {} }}",
                      more, value));
    };
    return IrEquivalent(func(before), func(after)).verdict;
  };
  for (const char* more : {"", ", _X"}) {
    EXPECT_EQ(judge(more, "A[int32(4.0f - float32(i))]", "A[4 - i]"), Verdict::kUnknown) << more;
    EXPECT_EQ(judge(more, "A[max(I[0], 4) - i]", "A[4 - i]"), Verdict::kUnknown) << more;
  }
  EXPECT_EQ(judge("", "float32(1 / (I[0] - I[0]))", "A[4 - i]"), Verdict::kUnknown);
  EXPECT_EQ(judge("", "A[I[0]]", "A[4 - i]"), Verdict::kDifferent);
  EXPECT_EQ(judge("", "A[I[0]]", "A[3 - i]"), Verdict::kDifferent);
}

TEST(Proof, DrawsOneValueForAnElementHoweverItIsNamed) {
  const auto nest = [](const char* body) {
    return fmt::format("for (a, 0, (n + t - 0) / t) for (b, 1, t) {{ {} }}", body);
  };
  EXPECT_NE(Judged("in A: float32[n], out B: float32[n], n: int32, t: int32 @range(1, 65)",
                   nest("if (a * t + b < n) B[a * t + b] = A[a * t * b]"),
                   nest("int32 row = a * t\nint32 at = row + b\nif (at < n) B[at] = A[row * b]"))
                .verdict,
            Verdict::kDifferent);
}

TEST(Proof, DoesNotLetAfterNarrowARange) {
  const auto judge = [](const char* before, const char* after) {
    const auto func = [](const char* scalar) {
      return Parse(fmt::format(
          "function f (out B: float32[1], m: int32, {}) {{ B[0] = float32(n) }}", scalar));
    };
    return IrEquivalent(func(before), func(after)).verdict;
  };
  EXPECT_EQ(judge("n: int32", "n: int32 @range(0, 1)"), Verdict::kUnknown);
  EXPECT_EQ(judge("n: int32 @range(0, 9)", "n: int32 @range(0, 8)"), Verdict::kUnknown);
  EXPECT_EQ(judge("n: int32 @range(0, m)", "n: int32 @range(0, m - 1)"), Verdict::kUnknown);
  EXPECT_EQ(judge("n: float32", "n: float32 @range(0.0f, 1.0f)"), Verdict::kUnknown);
  EXPECT_EQ(judge("n: uint64 @range(0ull, 9007199254740993ull)",
                  "n: uint64 @range(0ull, 9007199254740992ull)"),
            Verdict::kUnknown);
  for (const char* same : {"n: int32 @range(0, m)", "n: float32 @range(0.0f, 1.0f)"})
    EXPECT_EQ(judge(same, same), Verdict::kEquivalent) << same;
  EXPECT_EQ(judge("n: int32 @range(1, 8)", "n: int32 @range(0, 9)"), Verdict::kEquivalent);
  EXPECT_EQ(judge("n: int32 @range(1, 8)", "n: int32"), Verdict::kEquivalent);
}

TEST(Proof, NeedsAnIdentityForPartialResults) {
  const auto factored = [](const char* init) {
    return Judged(kTwelve, kSum,
                  fmt::format(R"(buffer T: float32[4]
      for (b, 0, 4) {{ T[b] = {}
        for (a, 0, 3) {{ T[b] = T[b] + A[a * 4 + b] }} }}
      B[0] = 0.0f
      for (b, 0, 4) {{ B[0] = B[0] + T[b] }})",
                              init));
  };
  EXPECT_EQ(Summary(factored("0.0f")), kRounded);
  EXPECT_EQ(factored("1.0f").verdict, Verdict::kDifferent);
}

TEST(Proof, RegroupsIntegersExactly) {
  EXPECT_EQ(
      Summary(Judged("in A: int32[12], out B: int32[1]",
                     "B[0] = 7\n for (k, 0, 12) { B[0] = B[0] - A[k] }",
                     "B[0] = 0\n for (k, 0, 12) { B[0] = B[0] + A[11 - k] }\n B[0] = 7 - B[0]")),
      kExact);
}

TEST(Proof, KeepsTheBitsOfFloats) {
  for (const bool falls_back : {false, true}) {
    const auto judge = [&](const char* before, const char* after) {
      return Judged("in A: float32[3], out B: float32[1]", fmt::format("B[0] = {}", before),
                    fmt::format("B[0] = {}", after), {.bounded_fallback = falls_back})
          .verdict;
    };
    EXPECT_EQ(judge("A[0] * 1.0f - 0.0f", "A[0]"), Verdict::kEquivalent);
    EXPECT_EQ(judge("A[0] * (2.0f * 3.0f)", "6.0f * A[0]"), Verdict::kEquivalent);
    EXPECT_EQ(judge("A[0] + 0.0f", "A[0]"), Verdict::kDifferent);
    EXPECT_EQ(judge("A[0] * 0.0f", "0.0f"), Verdict::kDifferent);
    EXPECT_EQ(judge("max(A[0], A[1])", "max(A[1], A[0])"), Verdict::kDifferent);
    EXPECT_EQ(judge("A[0] + A[1] + A[2]", "A[0] + (A[1] + A[2])"), Verdict::kDifferent);
    EXPECT_EQ(judge("float32(float16(A[0]))", "A[0]"), Verdict::kDifferent);
  }
}

TEST(Proof, PadsByASelectOrByBorders) {
  const auto padded = [](const char* border) {
    return Judged("in A: float32[n], out B: float32[n], n: int32",
                  R"(for (i, 0, n) { B[i] = 0.0f
      for (k, 0, 3) { B[i] = B[i] + select(i + k >= 1 and i + k <= n, A[i + k - 1], 0.0f) } })",
                  fmt::format(R"(buffer P: float32[n + 2]
      P[0] = 0.0f
      P[n + 1] = {}
      for (i, 0, n) {{ P[i + 1] = A[i] }}
      for (i, 0, n) {{ B[i] = 0.0f
        for (k, 0, 3) {{ B[i] = B[i] + P[i + k] }} }})",
                              border));
  };
  EXPECT_TRUE(padded("0.0f").IsProved());
  EXPECT_EQ(padded("1.0f").verdict, Verdict::kDifferent);
}

TEST(Proof, ClosesAPrefixSum) {
  const auto scan = [](const char* back) {
    return Judged(kVectors, "B[0] = A[0]\n for (i, 1, n) { B[i] = B[i - 1] + A[i] }",
                  fmt::format(R"(buffer T: float32[n]
      for (o, 0, (n + 3) / 4) {{ for (i, 0, 4) {{ if (o * 4 + i < n) {{
        T[o * 4 + i] = select(o * 4 + i == 0, A[0], A[o * 4 + i] + T[{}]) }} }} }}
      for (i, 0, n) {{ B[i] = T[i] }})",
                              back));
  };
  EXPECT_EQ(Summary(scan("o * 4 + i - 1")), kExact);
  EXPECT_THAT(scan("o * 4 + i - 1").assumptions,
              Contains("n > 0, since before has a fault otherwise"));
  EXPECT_EQ(scan("max(o * 4 + i - 2, 0)").verdict, Verdict::kDifferent);
}

TEST(Proof, ClosesAStencilOverTime) {
  const char* parameters = "inout A: float32[100], steps: int32";
  const char* before = R"(buffer T: float32[100]
    for (t, 0, steps) {
      for (i, 0, 100) { T[i] = select(i > 0 and i < 99, (A[i - 1] + A[i + 1]) * 0.5f, A[i]) }
      for (i, 0, 100) { A[i] = T[i] }
    })";
  const auto lagging = [&](int lag) {
    return Judged(parameters, before,
                  fmt::format(R"(buffer T: float32[100]
      for (t, 0, steps) {{ for (i, 1, 101) {{
        if (i < 99) {{ T[i] = 0.5f * (A[i + 1] + A[i - 1]) }}
        if (i - {0} >= 1 and i - {0} < 99) {{ A[i - {0}] = T[i - {0}] }}
      }} }})",
                              lag));
  };
  EXPECT_EQ(Summary(lagging(1)), kExact);
  EXPECT_EQ(lagging(0).verdict, Verdict::kDifferent);
}

TEST(Proof, RunsThreadsInStepAroundABarrier) {
  const auto reversed = [](const char* scope, const char* barrier) {
    return Judged("in A: float32[4, 8], out B: float32[4, 8]",
                  "for (b, 0, 4) { for (t, 0, 8) { B[b, t] = A[b, 7 - t] } }",
                  fmt::format(R"(buffer S: float32[8] @{}
      thread_bind[blockIdx.x] for (b, 0, 4) {{ thread_bind[threadIdx.x] for (t, 0, 8) {{
        float32 own = A[b, t]
        S[t] = own
        {}
        B[b, t] = S[7 - t]
      }} }})",
                              scope, barrier));
  };
  EXPECT_EQ(Summary(reversed("shared", "__syncthreads()")), kExact);
  EXPECT_EQ(reversed("shared", "").counterexample->fault, RunFault::kRace);
  EXPECT_EQ(reversed("global", "__syncthreads()").counterexample->fault, RunFault::kRace);
  EXPECT_EQ(reversed("local", "__syncthreads()").counterexample->fault, RunFault::kUnwrittenRead);
}

TEST(Proof, ReadsAllLanesBeforeWritingAny) {
  const char* shift = "A[Ramp(1, 1, 4)] = A[Ramp(0, 1, 4)]";
  EXPECT_EQ(Summary(Judged("inout A: float32[5]", "for (i, 0, 4) { A[4 - i] = A[3 - i] }", shift)),
            kExact);
  EXPECT_EQ(Judged("inout A: float32[5]", "for (i, 0, 4) { A[i + 1] = A[i] }", shift).verdict,
            Verdict::kDifferent);
}

TEST(Proof, CountsAPolyFor) {
  const char* parameters = "in A: float32[10], out B: float32[10]";
  const char* odd = "for (i, 0, 5) { B[i * 2 + 1] = A[i] }";
  EXPECT_EQ(Summary(Judged(parameters, odd, "poly_for (i, 1, i <= 9, 2) { B[i] = A[i / 2] }")),
            kExact);
  EXPECT_EQ(Judged(parameters, odd, "poly_for (i, 1, i < 9, 2) { B[i] = A[i / 2] }").verdict,
            Verdict::kDifferent);
}

TEST(Proof, FollowsIndicesThatDependOnData) {
  const char* parameters = "in I: int32[6], in A: float32[4], out B: float32[6], inout H: int32[4]";
  const char* before = "for (i, 0, 6) { B[i] = A[I[i]]\n H[I[i]] = H[I[i]] + 1 }";
  const auto backwards = [&](const char* count) {
    return Judged(
        parameters, before,
        fmt::format("for (i, 0, 6) {{ int32 at = I[5 - i]\n H[at] = {}\n B[5 - i] = A[at] }}",
                    count));
  };
  EXPECT_EQ(Summary(backwards("H[at] + 1")), kExact);
  EXPECT_EQ(backwards("1").verdict, Verdict::kDifferent);
}

TEST(Proof, KeepsATrapUnderItsGuard) {
  const char* parameters = "in A: int32[8], out B: int32[8]";
  const char* guarded = "for (i, 0, 8) { B[i] = select(A[i] != 0, 60 / A[i], 0) }";
  EXPECT_EQ(
      Summary(Judged(
          parameters, guarded,
          "for (i, 0, 8) { int32 a = A[i]\n if (a != 0) { B[i] = 60 / a } else { B[i] = 0 } }")),
      kExact);
  const Equivalence lifted =
      Judged(parameters, guarded,
             "for (i, 0, 8) { int32 q = 60 / A[i]\n B[i] = select(A[i] != 0, q, 0) }");
  EXPECT_EQ(lifted.counterexample->fault, RunFault::kDivisionByZero);
}

TEST(Proof, HoldsForWhatThePassesMake) {
  const LoweredFunc softmax =
      ParseFunc(R"(function f (in A: float32[n, 10], out O: float32[n, 10], n: int32) {
    buffer E: float32[n, 10]
    buffer S: float32[n]
    for (i, 0, n) { for (j, 0, 10) { E[i, j] = exp(A[i, j] * 1.0f) } }
    for (i, 0, n) { S[i] = Reduce(sum over (k: reduce(0, 10)), E[i, k], 0.0f) }
    for (i, 0, n) { for (j, 0, 10) { O[i, j] = E[i, j] / S[i] + E[i, j] } }
  })");
  IRSchedule schedule(softmax);
  schedule.Replay("unroll E 1\nvectorize O 1 4");
  EXPECT_IR_EQUIVALENT(softmax, Cse(softmax).func(), {.bit_exact = true});
  EXPECT_IR_EQUIVALENT(softmax, Simplify(softmax).func(), {.bit_exact = true});
  EXPECT_IR_EQUIVALENT(softmax, Cse(Lower(schedule.func()).func()).func(), {.bit_exact = true});
}

TEST(Proof, FallsBackOnEveryElementOfAFixedSize) {
  const char* parameters = "in A: float32[50], out B: float32[7]";
  const char* squares = "for (i, 0, 7) { B[i] = A[i * i] }";
  const char* same = "for (i, 0, 7) { B[6 - i] = A[36 - 12 * i + i * i] }";
  EXPECT_EQ(Summary(Judged(parameters, squares, same, {})), kExact);
  const char* large = "in A: float32[n * n], out B: float32[n], n: int32";
  EXPECT_THAT(Summary(Judged(large, "for (i, 0, n) { B[i] = A[i * i] }",
                             "for (i, 0, n) { B[n - 1 - i] = A[(n - 1 - i) * (n - 1 - i)] }", {})),
              StartsWith("unknown"));
}

TEST(FusedCopy, CoversOnlyWhatItsLoopReaches) {
  const auto judged = [](const std::string& loop, const std::string& cell) {
    return Summary(Judged("in A: float32[9, 3], out B: float32[7]",
                          "for (i, 0, 7) B[i] = A[i + 2, 1]",
                          "for (i, 0, 7) {\nbuffer T: float32[9, 4]\nfor (f, " + loop + ") T[" +
                              cell + "] = A[i + f / 3, f % 3]\nB[i] = T[i + 2, 1]\n}"));
  };
  EXPECT_EQ(judged("0, 9", "i + f / 3, f % 3"), kExact);
  EXPECT_EQ(judged("7, 8", "i + f / 3, f % 3"), kExact);
  for (const char* loop : {"0, 7", "8, 9"})
    EXPECT_THAT(judged(loop, "i + f / 3, f % 3"), testing::StartsWith("different")) << loop;
  for (const char* cell : {"i + f / 3, f % 3 + 1", "i + f / 3, f % 4", "i + f % 3, f / 3"})
    EXPECT_THAT(judged("0, 9", cell), testing::StartsWith("different")) << cell;
}

}  // namespace
}  // namespace cinn_ir::test
