// Steps on constructs that lowered tensor programs seldom have.
#include <cinn_ir/ir_schedule.h>
#include <cinn_ir/parser.h>
#include <cinn_ir/verify.h>
#include <gmock/gmock.h>

#include "schedule/results.h"

namespace cinn_ir::test {
namespace {

using ::testing::HasSubstr;

/// The refusal, or how the result is wrong; empty if the steps are carried out and are right.
std::string Verdict(const std::string& body, const std::string& steps, bool runs = true) {
  const LoweredFunc func = ParseFunc(
      "function f (in A: int32[6, 6], inout B: int32[6, 6], inout Q: bool[6]) {\n"
      "buffer T: int32[6]\n" +
      body + "\n}");
  try {
    IRSchedule schedule(func);
    schedule.Replay(steps);
    Verify(schedule.func());
    return runs ? Discrepancy(func, schedule.func()) : "";
  } catch (const ScheduleError& error) {
    return std::string("refused: ") + error.what();
  }
}

auto IsRefusal(const std::string& why) {
  return testing::AllOf(testing::StartsWith("refused: "), HasSubstr(why));
}

TEST(Unusual, ADeclarationMayNotReadMemory) {
  const auto with = [](const std::string& declarations) {
    return Verdict("for (i, 0, 4) {\n" + declarations + "\nB[i, 0] = V[1, 1] }", "split B 0 -1,3");
  };
  const std::string width = "abs(B[i + 1, 0] % 4) + 2";
  EXPECT_THAT(with("tensor V: int32[2, " + width + "] on A"), IsRefusal("declaration of V"));
  EXPECT_THAT(with("buffer V: int32[2, 2] @strides(" + width + ", 1)\nV[1, 1] = 1"),
              IsRefusal("declaration of V"));
  EXPECT_EQ(with("int32 w = " + width + "\ntensor V: int32[2, w] on A"), "");
}

TEST(Unusual, AScalarThatIsAssignedToIsOnlyData) {
  for (const std::string call : {"g() @writes(k)", "g(get_addr(k))"}) {
    const auto with = [&](const std::string& loop) {
      return Verdict("for (o, 0, 2) {\nint32 k = 0\n" + call + "\n" + loop + " }", "parallel B 1",
                     /*runs=*/false);
    };
    EXPECT_THAT(with("for (i, 0, 4) B[i, 0] = B[i + k, 0]"), IsRefusal("assigned to"));
    EXPECT_THAT(with("for (i, 0, k) B[0, 0] = i"), IsRefusal("assigned to"));
    EXPECT_THAT(with("int32 m = k\nfor (i, 0, 4) if (m > 0) B[0, 0] = i"),
                IsRefusal("assigned to"));
    EXPECT_THAT(with("for (i, 0, 4) B[i, 0] = select(k > 0, B[0, 0], 1)"),
                IsRefusal("assigned to"));
    EXPECT_EQ(with("for (i, 0, 4) B[i, 0] = k"), "");
  }
}

TEST(Unusual, UnsignedCountersAndIndicesStayWellTyped) {
  EXPECT_EQ(Verdict("for (i, 0u, 5u) B[i, 0] = A[i, 0]", "parallel B 0"), "");
  EXPECT_THAT(Verdict("for (i, 0, 5) { T[i] = 1\nB[i, 0] = T[uint32(i)] }", "cache_read B 0 local"),
              IsRefusal("ill-formed"));
}

TEST(Unusual, NoExtentIsComputedInANarrowType) {
  const std::string empty = "for (i, uint8(3), uint8(1)) ";
  const auto is_refused = IsRefusal("counts in uint8");
  EXPECT_THAT(Verdict(empty + "B[0, 0] = B[0, 0] + 1", "rfactor B 0 0"), is_refused);
  EXPECT_THAT(Verdict(empty + "B[i, 0] = 1", "cache_write B 0 local"), is_refused);
  EXPECT_THAT(Verdict("for (i, 0, 6) T[i] = 1\nfor (o, 0, 2) " + empty + "B[i, o] = T[i]",
                      "compute_at T B 0"),
              is_refused);
  EXPECT_THAT(Verdict("for (i: int32, uint8(3), uint8(1)) B[i, 0] = 1", "split B 0 -1,2"),
              is_refused);
}

TEST(Unusual, AWideAxisOrLetStaysWideInACopy) {
  const std::string store = "if (x * 2000000000 % 3 == 1) B[0, i] = 1 }";
  for (const char* head : {"ScheduleBlock(B) {\nx: int64 = axis.bind(i)\n", "{\nint64 x = i\n"})
    EXPECT_EQ(Verdict("for (i, 0, 3) " + (head + store), "cache_write B 0 local"), "") << head;
}

TEST(Unusual, SetupAndCleanupKeepTheirNames) {
  const std::string copy = "for (i, 0, 6) T[i] = A[i, 0]\nfor (i, 0, 6) B[i, 0] = T[i]\n";
  const std::string view = " { tensor V: int32[2, 3] on T }\n";
  EXPECT_THAT(Verdict("setup" + view + copy, "set_buffer T local"), IsRefusal("ill-formed"));
  EXPECT_THAT(Verdict(copy + "cleanup" + view, "compute_inline T"), IsRefusal("ill-formed"));
  EXPECT_EQ(Verdict("setup" + view + copy, "compute_at T B 0"), "");
  EXPECT_THAT(
      Verdict("setup { int32 m = 3 }\nfor (i, 0, m) B[0, 0] = B[0, 0] + A[i, 0]", "rfactor B 0 0"),
      IsRefusal("ill-formed"));
}

TEST(Unusual, ALocalBufferIsPrivateThoughTheCleanupTouchesIt) {
  const std::string fill = "buffer L: int32[6] @local\nfor (i, 0, 6) L[i] = 1\n";
  const std::string bind = "bind L 0 threadIdx.x";
  EXPECT_THAT(Verdict(fill + "cleanup { B[0, 0] = L[3] }", bind), IsRefusal("own copy"));
  EXPECT_THAT(Verdict(fill + "B[0, 0] = L[3]\ncleanup { free(_L) }", bind), IsRefusal("own copy"));
  EXPECT_EQ(Verdict(fill + "cleanup { free(_L) }", bind), "");
}

TEST(Unusual, NoBufferShrinksBelowAViewOfIt) {
  EXPECT_THAT(Verdict("tensor V: int32x4[1] on T\nfor (i, 0, 6) { T[i] = 1\nB[i, 0] = T[i] }",
                      "set_buffer T local fixed"),
              IsRefusal("V views it as another type"));
}

TEST(Unusual, RfactorSeesThroughVectorsAndAxes) {
  EXPECT_THAT(
      Verdict("for (i, 0, 3) B[0, Ramp(0, 1, 4)] = B[0, Ramp(0, 1, 4)] + A[i, Ramp(0, 1, 4)]",
              "rfactor B 0 0"),
      IsRefusal("is a vector"));
  const auto with = [](const std::string& value, const std::string& store) {
    return Verdict("for (i, 0, 3) for (k, 0, 3) ScheduleBlock(B) {\nv = axis.bind(" + value +
                       ")\n" + store + " }",
                   "rfactor B 0 0");
  };
  EXPECT_THAT(with("abs(A[i, k] % 6)", "B[0, v] = B[0, v] + 1"), IsRefusal("an axis is bound"));
  EXPECT_THAT(with("B[0, 0]", "B[0, 0] = B[0, 0] + v"), IsRefusal("an axis is bound"));
  EXPECT_EQ(with("A[i, k]", "B[0, 0] = B[0, 0] + v"), "");
}

TEST(Unusual, RfactorTakesNoTermAheadOfAnAssignment) {
  EXPECT_THAT(Verdict("int32 x = 0\nfor (k, 0, 4) {\ng() @writes(x)\nB[0, 0] = B[0, 0] + x }",
                      "rfactor B 0 0", /*runs=*/false),
              IsRefusal("another statement"));
}

TEST(Unusual, RfactorReadsNoAccumulatorThatWasFreed) {
  const auto with = [](const std::string& between) {
    return Verdict(
        "T[0] = 0\n" + between + "\nfor (i, 0, 3) for (k, 0, 3) if (k > 5) T[0] = T[0] + A[i, k]",
        "rfactor T:1 0 0");
  };
  EXPECT_THAT(with("alloc(_T, 6)"), IsRefusal("no value to start from"));
  EXPECT_EQ(with(""), "");
}

TEST(Unusual, TermsThatAReductionSkipsAreNotEvaluatedUnlessSafe) {
  const auto with = [](const std::string& term, const std::string& step) {
    return Verdict(
        "for (i, 0, 4) T[i] = 1\n"
        "for (i, 0, 4) for (j, 0, 4) Q[0] = Q[0] or " +
            term +
            " > 0\n"
            "for (i, 0, 1) B[i, 0] = select(Q[i], 1, 2)",
        step);
  };
  for (const char* step : {"rfactor Q 0 0", "reorder Q 1,0", "compute_at Q B 0"}) {
    for (const char* term : {"9 / (A[i, j] + 1)", "A[i * 2, j]", "T[i + j]"})
      EXPECT_THAT(with(term, step), IsRefusal("")) << term << ", " << step;
    for (const char* term : {"A[i, j] / 2", "T[i] * T[j]"})
      EXPECT_EQ(with(term, step), "") << term << ", " << step;
  }
}

std::string RefusalIn(const std::string& body, const std::string& steps) {
  return Try(ParseFunc("function f (inout A: int32[4], out B: int32[4], s: int32) {\n"
                       "buffer T: int32[4]\n" +
                       body + "\n}"),
             steps)
      .second;
}

TEST(Unusual, NestsNoLoopsOnOneAxisEvenIfTheInnerOneWritesNothing) {
  for (const std::string inside : {"", "__syncthreads()", "int32 x = A[t]"}) {
    const std::string body =
        "for (i, 0, 4) {\nthread_bind[threadIdx.x] for (t, 0, 4) { " + inside + " }\nB[i] = 1\n}";
    EXPECT_THAT(RefusalIn(body, "bind B 0 threadIdx.x"), HasSubstr("two nested loops"));
    EXPECT_EQ(RefusalIn(body, "bind B 0 blockIdx.x"), "");
  }
}

TEST(Unusual, MindsTheThreadsOfAPolyFor) {
  const std::string reader = " T[t] = A[t]\nfor (i, 0, 4) B[i] = T[i]\n";
  for (const std::string threads :
       {"thread_bind[threadIdx.x] poly_for (t, 0, t < 4, 1)",
        "poly_for (p, 0, p < 1, 1) thread_bind[threadIdx.x] for (t, 0, 4)"}) {
    SCOPED_TRACE(threads);
    const std::string flat = "for (i, 0, 4) T[i] = 0\n" + threads + reader;
    EXPECT_NE(RefusalIn(flat, "set_buffer T local"), "");
    EXPECT_EQ(RefusalIn(flat, "split B 0 2,2\nbind B 0 threadIdx.x"), "");
    const std::string nested = "for (b, 0, 1) {\n" + threads + reader + "}";
    EXPECT_NE(RefusalIn(nested, "bind B 0 blockIdx.x"), "");
    EXPECT_NE(RefusalIn(nested, "bind B 0 threadIdx.x"), "");
  }
}

TEST(Unusual, MovesNoReadOfACopyThatAThreadOfAPolyForWrote) {
  const std::string body =
      "buffer L: int32[4] @local\n"
      "thread_bind[threadIdx.x] poly_for (t, 0, t < 4, 1) L[t] = A[t]\n"
      "thread_bind[threadIdx.x] for (i, 0, 4) T[i] = L[i]\n"
      "for (i, 0, 4) B[i] = T[i]";
  for (const char* step :
       {"compute_inline T", "compute_at T B 0", "split T 0 2,2", "cache_read T 0 global"}) {
    EXPECT_THAT(RefusalIn(body, step), HasSubstr("the threads of a poly_for write L")) << step;
  }
  EXPECT_EQ(RefusalIn(body, "split B 0 2,2"), "");
}

TEST(Unusual, InlinesIntoAPolyForOnlyWhatMeansTheSameThere) {
  const auto refusal = [](const std::string& value, const std::string& reader) {
    return RefusalIn("for (i, 0, 4) T[i] = " + value + "\n" + reader, "compute_inline T");
  };
  const std::string loop = "poly_for (t, 0, t < 4, 1) {\n";
  for (const std::string& reader : {"ScheduleBlock(B) {\n" + loop + "B[t] = T[0]\nA[0] = 9\n}\n}",
                                    loop + "if (T[0] > 0) B[t] = 1\nA[0] = 0\n}",
                                    std::string("poly_for (t, 0, t < T[0], 1) A[0] = 0")}) {
    EXPECT_THAT(refusal("A[i]", reader), HasSubstr("may change while a poly_for")) << reader;
  }
  const std::string copy = "ScheduleBlock(B) {\npoly_for (s, 0, s < 4, 1) B[s] = T[s]\n}";
  EXPECT_EQ(refusal("A[i]", copy), "");
  EXPECT_THAT(refusal("A[i] + s", copy), HasSubstr("mean something else"));
  const std::string hiding = loop + "buffer A: int32[4]\nif (T[t] > 0) B[t] = 1\n}";
  EXPECT_THAT(refusal("A[i]", hiding), HasSubstr("mean something else"));
  EXPECT_THAT(refusal("A[i]", "ScheduleBlock(B) {\n" + hiding + "\n}"),
              HasSubstr("mean something else"));
}

TEST(Unusual, KeepsTheBufferOfAViewInsideAPolyFor) {
  const LoweredFunc func = ParseFunc(R"(function f (out B: int32[4]) {
    buffer T: int32[4]
    for (i, 0, 4) T[i] = 1
    poly_for (t, 0, t < 4, 1) {
      tensor V: int32[4] on T
      B[t] = 2
    }
    B[0] = T[0]
  })");
  for (const char* step : {"set_buffer T local", "compute_inline T"})
    EXPECT_EQ(Discrepancy(func, Try(func, step).first), "") << step;
}

TEST(Unusual, SeesTheStoresOfABlockAroundTheLoop) {
  const auto block = [](const std::string& name, const std::string& store) {
    return "ScheduleBlock(" + name + ") {\nv = axis.bind(i)\n" + store + "\n}\n";
  };
  const auto around = [](const std::string& body) {
    return "ScheduleBlock(outer) {\nfor (i, 0, 4) {\n" + body + "\n}\n}\n";
  };
  const std::string producer = around(block("T", "T[v] = A[v]"));
  const std::pair<std::string, std::string> cases[] = {
      {producer + "for (i, 0, 4) B[i] = T[3 - i]", "simple_compute_at B T 0"},
      {producer + "for (i, 0, 4) B[i] = T[i] - T[3]", "reverse_compute_at B T 0"},
      {producer + "for (i, 0, 4) B[i] = T[i]", "reverse_compute_at B T 0"},
      {"for (i, 0, 4) T[i] = A[i]\n" + around("B[i] = T[i]\n" + block("I", "B[v] = B[v] * 2")),
       "compute_at T I 0"},
      {around("A[i] = i + 5\n" + block("B", "B[v] = A[v]")), "cache_read B 0 global"},
      {around(block("B", "B[v] = A[v]") + "A[i] = B[i] + 1"), "cache_write B 0 global"},
      {"for (i, 0, 4) {\nScheduleBlock(start) {\n" + block("I", "A[3 - v] = v") +
           "B[i] = 0\n}\nfor (k, 0, 4) " + block("B", "B[v] = B[v] + A[k]") + "}",
       "decompose_reduction B 0"}};
  int accepted = 0;
  for (const auto& [body, step] : cases) {
    const LoweredFunc func = ParseFunc(
        "function f (inout A: int32[4], out B: int32[4]) {\nbuffer T: int32[4]\n" + body + "\n}");
    const LoweredFunc after = Try(func, step).first;
    if (!after.defined()) continue;
    ++accepted;
    EXPECT_EQ(Discrepancy(func, after), "") << body << step;
  }
  EXPECT_EQ(accepted, 4);
}

TEST(Unusual, CachesNoBufferThatTheBlockDeclaresInALoop) {
  EXPECT_THAT(
      RefusalIn("ScheduleBlock(B) {\nfor (i, 0, 4) {\nbuffer U: int32[1]\nU[0] = A[i]\n}\n}",
                "cache_write B 0 local"),
      HasSubstr("U is declared inside the block"));
}

TEST(Unusual, TheAxisOfAReduceCapturesNothing) {
  const std::string sum = "Reduce(sum over (s: reduce(0, 2)), ";
  const auto consumer = [](const std::string& axis, const std::string& value) {
    return "for (i, 0, 4) ScheduleBlock(B) {\n" + axis + " = axis.bind(i)\nB[" + axis +
           "] = " + value + "\n}";
  };
  const std::string producer = "for (i, 0, 4) T[i] = A[i] + s\n";
  EXPECT_THAT(
      RefusalIn(producer + consumer("s", "T[s] + " + sum + "T[s], 0)"), "reverse_compute_inline B"),
      HasSubstr("not the same element"));
  EXPECT_THAT(RefusalIn("for (i, 0, 2) T[i + s] = " + sum +
                            "A[i + s], 0)\n"
                            "for (i, 0, 2) B[i] = T[i + s]",
                        "compute_inline T"),
              HasSubstr("a Reduce hides"));
  const LoweredFunc func =
      ParseFunc("function f (in A: int32[4], out B: int32[4], s: int32) {\nbuffer T: int32[4]\n" +
                producer + consumer("v", sum + "T[v] * (s + 1), 0)") + "\n}");
  const auto [after, refusal] = Try(func, "reverse_compute_inline B");
  ASSERT_EQ(refusal, "");
  EXPECT_EQ(Discrepancy(func, after), "");
}

TEST(Unusual, CachesNothingThatWasFreed) {
  const LoweredFunc func = ParseFunc(R"(function f (in A: int32[3], out B: int32[2]) {
    buffer T: int32[3]
    for (o, 0, 2) {
      for (i, 0, 3) T[i] = A[i]
      free(_T)
      for (i, 0, 2) T[i * 2] = o
      for (i, 0, 2) B[i] = T[i * 2]
    }
  })");
  EXPECT_EQ(Discrepancy(func, Try(func, "cache_read B 0 local").first), "");
}

}  // namespace
}  // namespace cinn_ir::test
