// Steps that would lose a guard, a thread's own copy, or the loop that shelters a fault.
#include <cinn_ir/parser.h>
#include <cinn_ir/printer.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "schedule/results.h"

namespace cinn_ir::test {
namespace {

using ::testing::HasSubstr;

/// In the body and the steps, `;` ends a line.
std::pair<LoweredFunc, std::string> Outcome(std::string body, std::string steps) {
  std::ranges::replace(body, ';', '\n');
  std::ranges::replace(steps, ';', '\n');
  return Try(ParseFunc("function f (in A: float32[8], inout X: float32[8], out C: float32[8, 8], "
                       "in N: float32[n, 3], out M: float32[n, 3], n: int32, d: int32) {\n" +
                       body + "\n}"),
             steps);
}

std::string Refusal(const std::string& body, const std::string& steps) {
  return Outcome(body, steps).second;
}

std::string Result(const std::string& body, const std::string& steps) {
  const auto [func, refusal] = Outcome(body, steps);
  return func.defined() ? Print(func) : "refused: " + refusal;
}

TEST(Hazards, ARefusalNamesThePolyForThatHidesAReader) {
  EXPECT_THAT(Refusal("buffer T: float32[4]; for (i, 0, 4) T[i] = Reduce(sum over (k: reduce(0, "
                      "4)), A[i + k], 0.0f);"
                      "poly_for (i, 0, i < 4, 1) X[i] = T[i]",
                      "compute_inline T"),
              HasSubstr("it stands inside a poly_for"));
}

TEST(Hazards, AnInitKeepsItsGuard) {
  const std::string sum =
      "if (i >= 1) X[i] = 0.0f; for (k, 0, 3) ScheduleBlock(U) { vi, vk = axis.bind(i, k);"
      "if (vi >= 1) X[vi] = X[vi] + A[vk] }";
  const std::string reader = "for (j, 0, 2) C[i, j] = X[i]";
  for (const char* between : {";", "}; for (i, 0, 4) {"}) {
    EXPECT_THAT(Refusal("for (i, 0, 4) {" + sum + between + reader + "}", "compute_at U C 1"),
                HasSubstr("do not write the same elements"));
  }
}

TEST(Hazards, ASplitMergesNoCopiesOfThreads) {
  const auto kernel = [](const std::string& value) {
    return "buffer T: float32[1] @local; T[0] = 0.0f;"
           "thread_bind[threadIdx.x] for (i, 0, 4) { T[0] = " +
           value + "; X[i] = T[0] }";
  };
  EXPECT_THAT(Refusal(kernel("T[0] + A[i]"), "split X 0 -1,4"), HasSubstr("its own copy"));
  EXPECT_EQ(Refusal(kernel("T[0] + A[i]") + "; for (i, 0, 4) C[0, i] = X[i]", "split C 0 2,2"), "");
  EXPECT_EQ(Refusal(kernel("A[i]"), "split X 0 -1,4"), "");
}

TEST(Hazards, ASharedBufferIsSharedWhereverItIsDeclared) {
  const auto staged = [](const std::string& at) {
    return "for (i, 0, 4) { buffer T: float32[4] @shared; T[" + at + "] = A[i]; X[i] = T[" + at +
           "] }";
  };
  EXPECT_THAT(Refusal(staged("0"), "bind X 0 threadIdx.x"), HasSubstr("both write T[0]"));
  EXPECT_EQ(Refusal(staged("0"), "bind X 0 blockIdx.x"), "");
  EXPECT_THAT(
      Refusal("for (i, 0, 4) { buffer T: float32[i + 1] @shared; T[i] = A[i]; X[i] = T[i] }",
              "bind X 0 threadIdx.x"),
      HasSubstr("different shapes"));
  EXPECT_EQ(Refusal(staged("i"), "bind X 0 threadIdx.x"), "");
}

TEST(Hazards, ASharedBufferIsTheSameInTheNextIteration) {
  const auto kernel = [](const std::string& end) {
    return "thread_bind[blockIdx.x] for (b, 0, 1) for (k, 0, 4) { buffer T: float32[4] @shared;"
           "for (i, 0, 4) T[i] = A[k + i]; __syncthreads(); for (i, 0, 4) C[k, i] = T[3 - i];" +
           end + "}";
  };
  const std::string steps = "bind T 2 threadIdx.x; bind C 2 threadIdx.x";
  EXPECT_THAT(Refusal(kernel(""), steps), HasSubstr("put sync_threads at the end of the loop"));
  EXPECT_EQ(Refusal(kernel("__syncthreads()"), steps), "");
}

TEST(Hazards, ADumpsCacheHasTheScopeOfItsName) {
  const auto refusal = [](const std::string& scope, const std::string& verb,
                          const std::string& rest) {
    const std::string cache = "A_" + scope + "_temp_buffer";
    return Try(Parse("function f (_A, _B) {\nfor (i, 0, 4) " + cache +
                     "[i] = A[i]\nfor (i, 0, 4) B[i] = " + cache + "[3 - i]\n}"),
               verb + " " + cache + " " + rest)
        .second;
  };
  EXPECT_THAT(refusal("local", "bind", "0 threadIdx.x"), HasSubstr("its own copy"));
  EXPECT_THAT(refusal("shared", "bind", "0 blockIdx.x"), HasSubstr("its own copy"));
  EXPECT_EQ(refusal("global", "bind", "0 threadIdx.x"), "");
  EXPECT_THAT(refusal("local", "set_buffer", "global"), HasSubstr("gives its scope"));
  EXPECT_EQ(refusal("local", "set_buffer", "shared"), "");
}

TEST(Hazards, AKernelWithABarrierStopsOnlyTheStepsThatMeetIt) {
  const std::string kernel =
      "buffer T: float32[4] @shared; thread_bind[threadIdx.x] for (i, 0, 4) {"
      "T[i] = A[i]; __syncthreads(); X[i] = T[3 - i] }; for (j, 0, 4) C[0, j] = ";
  EXPECT_EQ(Refusal(kernel + "A[j]", "split C 0 2,2"), "");
  EXPECT_THAT(Refusal(kernel + "X[j]", "split C 0 2,2"),
              HasSubstr("while threads may not mean what their serial order does"));
}

TEST(Hazards, AnInitMovesWithAReductionThatMayHaveNoTerms) {
  const auto moved = [](const std::string& producer, const std::string& steps) {
    const LoweredFunc before = ParseFunc(
        "function f (in A: float32[4, m], out S: float32[4], m: int32) {\nbuffer E: float32[4, "
        "m]\n" +
        producer +
        " E[i, j] = A[i, j] * 2.0f\nfor (i, 0, 4) {\nS[i] = 1.0f\nfor (k, 0, m) S[i] = S[i] + E[i, "
        "k]\n}\n}");
    const auto [after, refusal] = Try(before, steps);
    for (const double m : {0, 1, 3}) {
      if (!after.defined()) break;
      const Arguments inputs = SeededArguments(before, 1, {{"m", m}});
      EXPECT_EQ(Interpret(after, inputs).at("S").ToString(),
                Interpret(before, inputs).at("S").ToString())
          << producer;
    }
    return refusal;
  };
  EXPECT_EQ(moved("for (i, 0, 4) for (j, 0, m)", "reverse_compute_at S:1 E 0"), "");
  EXPECT_NE(moved("for (j, 0, m) for (i, 0, 4)", "reverse_compute_at S:1 E 1"), "");
  EXPECT_THAT(moved("if (m > 0) for (i, 0, 4) for (j, 0, m)", "reverse_compute_at S:1 E 0"),
              HasSubstr("the init would be skipped"));
  EXPECT_NE(moved("for (i, 0, min(m * 4, 4)) for (j, 0, m)", "reverse_compute_at S:1 E 0"), "");
}

TEST(Hazards, ABoundLoopKeepsItsAxis) {
  const std::string kernel =
      "thread_bind[threadIdx.x] for (i, 0, 4) { buffer T: float32[4] @shared; T[i] = 0.0f;"
      "__syncthreads(); T[3 - i] = A[i]; __syncthreads(); X[i] = T[i] }";
  EXPECT_THAT(Refusal(kernel, "bind X 0 blockIdx.x"), HasSubstr("already bound to another axis"));
}

TEST(Hazards, ABareReductionMovesWithItsTail) {
  const LoweredFunc before = ParseFunc(
      "function f (in A: float32[4, m], out C: float32[4, 2], m: int32) {\nbuffer S: "
      "float32[4]\nfor (i, 0, 4) {\nS[i] = 1.0f\n"
      "for (k, 0, m) S[i] = S[i] + A[i, k] * float32(k)\n}\nfor (i, 0, 4) for (r, 0, 2) C[i, r] = "
      "S[i]\n}");
  for (const std::string splits :
       {"split S:1 1 -1,2\n", "split S:1 1 -1,2,2\nsplit S:1 0 -1,3\n"}) {
    const auto [after, refusal] = Try(before, splits + "compute_at S:1 C 1");
    ASSERT_EQ(refusal, "") << splits;
    EXPECT_EQ(Discrepancy(before, after), "") << after;
  }
}

TEST(Hazards, ACastToInt32IsFollowedAsFarAsItWraps) {
  EXPECT_EQ(
      Refusal("buffer T: float32[4]; for (i, 0, 4) T[i] = A[i]; for (i, 0ll, 4ll) X[i] = T[i]",
              "compute_at T X 0; parallel X 0"),
      "");
  EXPECT_THAT(Refusal("for (i, 0ll, 2ll) X[int32(i * 4294967296ll)] = A[i]", "parallel X 0"),
              HasSubstr("both write X[0]"));
}

TEST(Hazards, ARefusalCallsABareStoresLoopsByTheirNames) {
  EXPECT_THAT(Refusal("buffer T: float32[4]; for (i, 0, 4) T[i] = A[i];"
                      "for (h, 0, 2) for (w, 0, 2) C[h, w] = T[h % 2 * 2 + w % 2]",
                      "reverse_compute_inline C"),
              HasSubstr("h % 2 * 2 + w % 2"));
}

TEST(Hazards, ADivisionInAnIndexStaysInsideItsLoop) {
  const std::string body =
      "buffer B: float32[n]; for (k, 0, n) B[k] = N[k, 0];"
      "for (i, 0, 3) for (k, 0, n) M[k, i] = B[i % n]";
  EXPECT_THAT(Refusal(body, "compute_at B M 0"), HasSubstr("a division by n"));
  EXPECT_EQ(Refusal(body, "compute_at B M 1"), "");
  const std::string fused = "for (j, 0, 1) for (k, 0, min(1, d)) X[j] = A[j]";
  EXPECT_EQ(Refusal(fused, "fuse X 0,1"), "");
  EXPECT_THAT(Refusal(fused, "fuse X 0,1; cache_read X 0 local"), HasSubstr("a division by"));
}

TEST(Hazards, AnIndexThatWouldOverflowStaysInsideItsGuard) {
  const std::string body =
      "buffer B: float32[8]; for (k, 0, 8) B[k] = A[k];"
      "for (i, 0, 8) if (i < d) X[i] = B[i * 400000000 % 7]";
  for (const char* step : {"compute_at B X 0", "cache_read X 0 local"})
    EXPECT_THAT(Refusal(body, step), HasSubstr("may overflow")) << step;
}

TEST(Hazards, ALoopWhoseBarrierOrdersThreadsStaysSerial) {
  const std::string body =
      "buffer T: float32[8] @shared; thread_bind[threadIdx.x] for (i, 0, 8) for (k, 0, 2) {"
      "if (k == 0) T[i] = A[i]; __syncthreads(); if (k == 1) X[i] = T[7 - i] }";
  for (const char* step : {"parallel X 1", "vectorize X 1 2"}) EXPECT_NE(Refusal(body, step), "");
  EXPECT_EQ(Refusal(body, "unroll X 1"), "");
}

TEST(Hazards, NoThreadIsLeftOutOfABarrier) {
  const std::string body =
      "for (b, 0, 1) { for (i, 0, 8) X[i] = A[i]; for (i, 0, 2) C[0, i] = A[i] }";
  const std::string start = "bind X 0 blockIdx.x; bind C 1 threadIdx.x;";
  for (const char* steps : {"bind X 1 threadIdx.x; sync_threads C block after",
                            "sync_threads C block after; bind X 1 threadIdx.x"})
    EXPECT_THAT(Refusal(body, start + steps), HasSubstr("idle")) << steps;
  EXPECT_EQ(Refusal(body, start + "bind X 1 threadIdx.x; sync_threads X block after"), "");
}

TEST(Hazards, WhatThreadsReadIsNotOverwrittenBeforeABarrier) {
  const std::string body =
      "buffer T: float32[1] @shared; thread_bind[blockIdx.x] for (b, 0, 1) for (k, 0, 8) {"
      "T[0] = A[k]; for (i, 0, 8) C[k, i] = T[0] }";
  EXPECT_THAT(Refusal(body, "bind C 2 threadIdx.x"), HasSubstr("sync_threads at the end"));
  EXPECT_EQ(Refusal(body, "sync_threads C 2 after; bind C 2 threadIdx.x"), "");
}

TEST(Hazards, ABoundLoopTakesOnlyItsOwnAxisOrAFirstOne) {
  const auto body = [](const std::string& axis) {
    return "thread_bind[" + axis + "] for (i, 0, 8) X[i] = A[i]";
  };
  EXPECT_THAT(Result(body("invalid info"), "bind X 0 threadIdx.x"), HasSubstr("[threadIdx.x]"));
  EXPECT_EQ(Refusal(body("threadIdx.x"), "bind X 0 threadIdx.x"), "");
  EXPECT_THAT(Refusal(body("threadIdx.y"), "bind X 0 threadIdx.x"), HasSubstr("another axis"));
}

TEST(Hazards, ABareReductionMovesWithTwoTails) {
  EXPECT_EQ(Refusal("buffer S: float32[4]; for (i, 0, 4) { S[i] = 1.0f; for (k, 0, 7) "
                    "S[i] = S[i] + A[k] }; for (i, 0, 4) X[i] = S[i]",
                    "split S:1 1 -1,3; split S:1 2 -1,2; compute_at S:1 X 0"),
            "");
}

TEST(Hazards, AConsumerIsNotInlinedIntoWritesThatItNeverSaw) {
  const std::string start =
      "buffer T: float32[8]; for (i, 0, 8) { for (j, 0, 8) T[j] = A[j] + float32(i);";
  EXPECT_NE(Refusal(start + "X[i] = T[i] }", "reverse_compute_inline X"), "");
  EXPECT_EQ(Refusal(start + "for (j, 0, 8) X[j] = T[j] }", "reverse_compute_inline X"), "");
}

TEST(Hazards, ATemporaryMayBeDeclaredBetweenNests) {
  const std::string body =
      "for (i, 0, 8) C[0, i] = A[i]; buffer T: float32[8]; for (i, 0, 8) T[i] = C[0, i];"
      "for (i, 0, 8) X[i] = T[i]";
  for (const char* step : {"compute_inline T", "reverse_compute_inline X", "compute_at T X 0"})
    EXPECT_EQ(Refusal(body, step), "") << step;
  EXPECT_THAT(Refusal(body, "reverse_compute_at T C 0"), HasSubstr("T would be out of scope"));
}

TEST(Hazards, ACounterNeedsATypeWhereTheParametersHaveOne) {
  EXPECT_THROW(Refusal("for (i: unknown, 0, 4) X[i] = A[i]", ""), ScheduleError);
}

TEST(Hazards, AFusedLoopThatMayBeEmptyGivesItsExtentsBack) {
  const std::string result = Result(
      "buffer B: float32[3, n]; for (j, 0, 3) for (k, 0, n) B[j, k] = N[k, j];"
      "for (i, 0, n) for (j, 0, 3) { M[i, j] = 0.0f; for (k, 0, n) M[i, j] = M[i, j] + B[j, k] }",
      "fuse M 0,1; reverse_compute_at M:1 B 0");
  EXPECT_THAT(result, HasSubstr("for (ax0, 0, n)"));
}

TEST(Hazards, RfactorReadsNoAccumulatorBeforeItsInit) {
  EXPECT_THAT(Refusal("for (k, 0, 4) { C[0, k] = 1.0f; for (i, 0, 4) for (j, 0, 2) "
                      "if (i + j <= k) C[0, i] = C[0, i] + A[j] }",
                      "rfactor C:1 0 0"),
              HasSubstr("no value to start from"));
}

TEST(Hazards, TheAxisOfAReduceIsNoConstantAndKeepsItsName) {
  const std::string window =
      "buffer B: float32[4, 6]; for (i, 0, 4) for (j, 0, 6) B[i, j] = A[j]; for (i, 0, 4) "
      "for (j, 0, 4) C[i, j] = Reduce(sum over (k: reduce(0, 3)), B[i, j + k], 0.0f)";
  EXPECT_EQ(Refusal(window, "reverse_compute_at C B 0"), "");
  EXPECT_NE(Refusal(window, "reverse_compute_at C B 1"), "");
  EXPECT_THAT(Result("buffer B: float32[4, 4]; for (i, 0, 4) B[i, i] = A[i];"
                     "X[0] = Reduce(sum over (k: reduce(0, 4)), B[k, k], 0.0f)",
                     "cache_read X 0 local"),
              HasSubstr("for (k, 0, 4)"));
}

TEST(Hazards, AnAllocUndoesTheWritesOfEarlierIterations) {
  const LoweredFunc func = ParseFunc(R"(function f (in A: float32[2, 2], out D: float32[2]) {
    buffer C: float32[2, 2]
    for (i, 0, 2) {
      alloc(_C, 2, 2)
      for (j, 0, 2) C[i, j] = A[i, j]
    }
    for (i, 0, 2) D[i] = C[1, i] + select(i > 5, C[0, i], 0.0f)
  })");
  EXPECT_EQ(Discrepancy(func, Try(func, "cache_read D 0 local").first), "");
}

}  // namespace
}  // namespace cinn_ir::test
