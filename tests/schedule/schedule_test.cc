#include <cinn_ir/builder.h>
#include <cinn_ir/gtest.h>
#include <cinn_ir/ir_schedule.h>
#include <cinn_ir/parser.h>
#include <cinn_ir/substitute.h>
#include <cinn_ir/traverse.h>
#include <cinn_ir/verify.h>
#include <gmock/gmock.h>

#include "schedule/results.h"
#include "support/files.h"

namespace cinn_ir::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

LoweredFunc Workload(std::size_t index) {
  return Parse(ReadFile(InProject("tests/schedule/workloads.ir")))
      .As<ModuleNode>()
      ->functions[index];
}

TEST(Schedule, ARefusalNamesTheConflictAndTheLoop) {
  EXPECT_EQ(
      Try(Workload(0), "\nparallel C 2").second,
      "<steps>:2: cannot run loop k in parallel: iterations k = 0 and k = 1 both write C[0, 0]\n"
      "    serial for (k, 0, 7) {\n"
      "                ^\n"
      "hint: rfactor the loop first");
  EXPECT_THROW(Try(Workload(0), "split C zero 4"), ParseError);
}

TEST(Schedule, HandlesSurviveUnrelatedSteps) {
  IRSchedule schedule(Workload(0));
  const IRSchedule::Loops loops = schedule.GetLoops("C");
  const IRSchedule copy = schedule;
  schedule.Split(loops[0], {-1, 2});
  schedule.CacheWrite("C", 0, "local");
  schedule.Unroll(loops[2]);
  EXPECT_EQ(schedule.Get(loops[2])->kind, ForKind::kUnrolled);
  EXPECT_THAT([&] { schedule.Unroll(loops[0]); },
              testing::ThrowsMessage<ScheduleError>(HasSubstr("stale")));
  EXPECT_EQ(schedule.trace(),
            "split C 0 -1,2\ncache_write C 0 local\nunroll C_local_temp_buffer 3\n");
  EXPECT_IR_EQ(copy.func(), Workload(0));
}

TEST(Schedule, AHandleMeansNothingWhereItsLoopWasNeverMade) {
  const IRSchedule start(Workload(0));
  IRSchedule left = start;
  IRSchedule right = start;
  const LoopRef own = left.Split("C", 0, {-1, 2})[0];
  const LoopRef twin = right.Split("C", 0, {-1, 3})[0];
  EXPECT_FALSE(own == twin);
  EXPECT_THROW(right.Unroll(own), ScheduleError);
  EXPECT_THROW(IRSchedule(Workload(0)).Unroll(start.GetLoop("C", 0)), ScheduleError);
  right.Unroll(left.GetLoop("C", 3));
  EXPECT_EQ(right.Get(start.GetLoop("C", 2))->kind, ForKind::kUnrolled);
  EXPECT_TRUE(right.GetLoop("C", 0) == twin);
}

TEST(Schedule, ReordersAndFusesAcrossALet) {
  const auto func = [](const std::string& body) {
    return ParseFunc("function f (inout A: int32[4], out B: int32[4, 3]) {\n" + body + "\n}");
  };
  const auto around = [&](const std::string& value, const std::string& inner) {
    return func("for (i, 0, 4) { int32 t = " + value + "\n" + inner + " }");
  };
  const LoweredFunc before = around("A[i] + 1", "for (j, 0, 3) { B[i, j] = t * j }");
  EXPECT_IR_EQ(Try(before, "reorder B 1,0").first,
               func("for (j, 0, 3) { for (i, 0, 4) { int32 t = A[i] + 1\nB[i, j] = t * j } }"));
  EXPECT_IR_EQ(Try(before, "fuse B 0,1").first,
               func("for (i_j_fused, 0, 12) { int32 t = A[i_j_fused / 3] + 1\n"
                    "B[i_j_fused / 3, i_j_fused % 3] = t * (i_j_fused % 3) }"));
  const auto refusal = [&](const char* value, const char* inner) {
    return Try(around(value, inner), "reorder B 1,0").second;
  };
  EXPECT_THAT(refusal("A[i]", "for (j, 0, 3) { B[i, j] = t\nA[i] = j }"), HasSubstr("may change"));
  EXPECT_THAT(refusal("i % 3", "for (j, 0, t) { B[i, j] = t }"), HasSubstr("depend on loop i"));
  EXPECT_THAT(refusal("A[i]", "for (j, 0, t) { B[i, j] = t }"),
              HasSubstr("read between the loops"));
}

TEST(Schedule, AnInitMovesOnlyWhereItIsRight) {
  const auto refusal = [](const std::string& body, const std::string& steps) {
    return Try(Parse("function f (in A: int32[4, 3], out C: int32[4]) {\n"
                     "buffer P: int32[4, 3]\nbuffer S: int32[4]\n" +
                     body + "\n}"),
               steps)
        .second;
  };
  const std::string sum = "for (k, 0, 3) { C[i] = C[i] + P[i, k] }";
  EXPECT_THAT(refusal("for (i, 0, 4) { for (k, 0, 3) { P[i, k] = A[i, k] } }\n"
                      "for (i, 0, 4) { S[i] = 1 }\nfor (i, 0, 4) { C[i] = S[i]\n" +
                          sum + " }",
                      "reverse_compute_at C:1 P 0"),
              HasSubstr("the write of S[i]"));
  EXPECT_THAT(refusal("for (k, 0, 3) { for (i, 0, 4) { P[i, k] = A[i, k] } }\n"
                      "for (i, 0, 4) { C[i] = 1\nfor (k, 0, 1) { C[i] = C[i] + P[i, k] } }",
                      "reverse_compute_at C:1 P 0"),
              HasSubstr("would start again"));
}

TEST(Schedule, ALoopThatMayBeEmptyStaysSo) {
  const LoweredFunc before = ParseFunc(R"(function f (out B: int32[3]) {
    for (i, 0, 4) { for (j, 0, min(i, 2) - i + 1) { for (k, 0, 1) { B[i + j + k] = 1 } } }
  })");
  for (const char* step : {"split B 1 -1,3", "fuse B 1,2"}) {
    const auto [after, refusal] = Try(before, step);
    ASSERT_EQ(refusal, "");
    EXPECT_EQ(Discrepancy(before, after), "") << step;
  }
}

/// Expects that `steps` keep the result or, if `refusal` is given, are refused with it.
void ExpectOutcome(const std::string& text, const std::string& steps,
                   const std::string& refusal = "") {
  SCOPED_TRACE(steps);
  const LoweredFunc before = ParseFunc(text);
  const auto [after, message] = Try(before, steps);
  if (!refusal.empty()) {
    EXPECT_THAT(message, HasSubstr(refusal));
    return;
  }
  ASSERT_EQ(message, "");
  EXPECT_EQ(Discrepancy(before, after), "");
}

TEST(Schedule, ADivisionInABoundStaysInsideWhatProtectsIt) {
  const auto with = [](const std::string& guard, const std::string& rows) {
    return "function f (inout B: int32[9, 9], n: int32, m: int32) { " + guard + " for (i, 0, " +
           rows + ") { for (j, 0, n / m) { B[i, j] = 1 } } }";
  };
  for (const char* step : {"fuse B 0,1", "reorder B 1,0"}) {
    ExpectOutcome(with("", "m"), step, "keeps it from zero\n    serial for (i, 0, m) {\n");
    ExpectOutcome(with("if (m > 0)", "m"), step);
    ExpectOutcome(with("", "4"), step);
  }
  ExpectOutcome(R"(function f (inout B: int32[9], n: int32, m: int32) {
    for (i, 0, m) { for (k, 0, n / m) { B[i] = B[i] + k } }
  })",
                "rfactor B 1 0", "a division by m");
}

TEST(Schedule, ArithmeticThatWrapsStaysData) {
  const auto gather = [](const std::string& value, const std::string& index) {
    return "function f (in A: int32[8], out B: int32[8]) { buffer T: int32[8]\n"
           "for (i, 0, 8) { T[i] = " +
           value + " }\nfor (i, 0, 8) { B[i] = A[" + index + "] } }";
  };
  for (const char* step : {"compute_inline T", "reverse_compute_inline B"}) {
    ExpectOutcome(gather("A[i] * 1103515245", "floormod(T[i], 8)"), step, "may wrap");
    ExpectOutcome(gather("i * 1103515245", "floormod(T[i], 8)"), step, "may wrap");
    ExpectOutcome(gather("i * 5 + 1", "floormod(T[i], 8)"), step);
    ExpectOutcome(gather("A[i] + 1", "T[i]"), step);
  }
  const std::string guarded = R"(function f (inout B: int32[7, 3]) {
    for (i, 0, 7) {
      int32 h = i * 1103515245
      if (h > 0) { for (j, 0, 3) { B[i, j] = i } }
    }
  })";
  ExpectOutcome(guarded, "reorder B 1,0", "may wrap");
  ExpectOutcome(guarded, "cache_write B 0 local", "depends on");
  ExpectOutcome(R"(function f (out B: int32[4]) {
    for (i, 0, 4) {
      int32 h = i * 65536 * 65536
      B[h] = i
    }
  })",
                "parallel B 0", "may touch one element");
  ExpectOutcome(R"(function f (inout B: int32[4]) {
    for (i, 0, 4) { B[i] = select(i * 1103515245 < 0, B[0], 1) }
  })",
                "parallel B 0", "may touch one element");
}

TEST(Schedule, ATailPastASymbolicBeginDoesNotOverflow) {
  const LoweredFunc before =
      ParseFunc("function f (out B: int32[7], n: int32) { for (i, n, n + 7) { B[i - n] = i } }");
  const Arguments inputs = SeededArguments(before, 1, {{"n", INT32_MAX - 7}});
  EXPECT_EQ(Interpret(Try(before, "split B 0 -1,5").first, inputs), Interpret(before, inputs));
}

TEST(Schedule, ACacheHoldsAllThatAReductionReads) {
  ExpectOutcome(R"(function f (inout B: int32[6]) {
    for (i, 0, 5) {
      B[i] = 1
      for (k, 0, 3) {
        ScheduleBlock(sum) {
          int32 t = B[5]
          B[i] = B[i] + t
        }
      }
    }
  })",
                "cache_write sum 0 local");
}

TEST(Schedule, RfactorTouchesNoElementThatMayNotBeThere) {
  const auto into = [](const std::string& target) {
    return "function f (" + target +
           ") { for (i, 0, 6) { for (k, 0, 2) { for (l, 0, 3) {"
           "if (i + l < 4) { B[i] = B[i] + k } } } } }";
  };
  ExpectOutcome(into("inout B: int32[4]"), "rfactor B 1 0", "may have no term");
  ExpectOutcome(into("inout B: int32[6]"), "rfactor B 1 0");
  ExpectOutcome(R"(function f (out B: int32[1], n: int32) {
    if (n > 0) { B[0] = 0 }
    for (k, 0, 2) { for (l, 0, n) { B[0] = B[0] + l } }
  })",
                "rfactor B:1 0 0", "may have no term");
}

TEST(Schedule, AnswersQuicklyOnRepeatedDivisions) {
  ExpectOutcome(R"(function f (inout X: int32[8, 8]) {
    tensor V: int32[4, 16] on X
    for (i, 0, 5) { for (j, 0, 5) { for (k, 0, i + 1) {
      V[i / 2, i % 2 * 8 + (j - 2) % 3 + 2] = V[i / 2, i % 2 * 8 + (j - 2) % 3 + 2] * 3
    } } }
  })",
                "fuse V 0,1\nbind V 0 threadIdx.y");
}

TEST(Schedule, ALetThatHidesASizeIsAnotherVariable) {
  const std::string shorter = R"(function f (in A: int32[n], inout B: int32[n], n: int32) {
    buffer T: int32[n]
    for (i, 0, n) { T[i] = A[i] + 9 }
    int32 n = n - 1
    for (i, 0, n) { B[i] = T[i] + A[n] }
  })";
  for (const char* step : {"reverse_compute_inline B", "reverse_compute_at B T 0"})
    ExpectOutcome(shorter, step, "n_1 would be out of scope");
  for (const char* step : {"compute_inline T", "compute_at T B 0", "cache_read B 1 local"})
    ExpectOutcome(shorter, step);
}

TEST(Schedule, ALoopOrAnAxisMayHideASize) {
  ExpectOutcome(R"(function f (in A: int32[n], inout B: int32[n], n: int32) {
    buffer T: int32[n]
    for (i, 0, 3) {
      ScheduleBlock(T) {
        n = axis.bind(i + 1)
        T[n] = A[n] + 9
      }
    }
    for (n, 0, 3) {
      buffer U: int32[n + 1]
      U[n] = T[n + 1]
      B[n] = U[n]
    }
  })",
                "compute_inline T\nsplit B 0 -1,2");
  ExpectOutcome(R"(function f (in A: int32[n], inout B: int32[n], n: int32) {
    for (n, 0, 3) { B[n] = A[n] + 9 }
  })",
                "split B 0 -1,2\ncache_read B 0 local");
}

TEST(Schedule, ANewKindOrAnnotationReachesOnlyItsOwnCopyOfASharedStatement) {
  const Var i("i");
  const Tensor b("B", kInt32, {4});
  const Stmt loop = Loop(i, 0, 4, Realize("B", {}, Assign(b, {i}, i)));
  IRSchedule schedule(Function("f", {Out(b)}, If(Expr(true), {loop, loop}, loop)));
  schedule.Replay("unroll B:1 0\nparallel B:2 0\nannotate B:2 key int 1");
  EXPECT_IR_EQ(schedule.func(), R"(function f (out B: int32[4]) {
    if (true) {
      for (i, 0, 4) ScheduleBlock(B) { B[i] = i }
      unroll for (i, 0, 4) ScheduleBlock(B) { B[i] = i }
    } else {
      parallel for (i, 0, 4) ScheduleBlock(B) { attrs(key:1)
        B[i] = i }
    }
  })");
}

TEST(Schedule, AUnitLoopHidesNoNameWheneverTheFunctionIsAskedFor) {
  for (const std::string name : {"u", "n"}) {
    const LoweredFunc func = ParseFunc("function f (out B: int32[4], " + name +
                                       ": int32) {\nfor (i, 0, 4) B[i] = " + name + "\n}");
    IRSchedule asked(func);
    for (int i = 0; i < 3; ++i) {
      asked.Split(asked.AddUnitLoop("B"), {1});
      Verify(asked.func());
      asked.AddUnitLoop(asked.GetLoop("B", 0));
      EXPECT_EQ(Discrepancy(func, asked.func()), "");
    }
    EXPECT_IR_EQ(asked.func(), Try(func, asked.trace()).first);
    EXPECT_EQ(Discrepancy(func, Try(func, "add_unit_loop B 0").first), "");
  }
}

TEST(Schedule, GetGivesALoopAsItStandsInTheFunction) {
  IRSchedule schedule(Parse(R"(function f (out B: int32[4, 4]) {
    for (u, 0, 4) for (j, 0, u) B[u, j] = u
  })"));
  const LoopRef unit = schedule.AddUnitLoop(schedule.GetLoop("B", 1));
  const Stmt inner = schedule.func()->body->stmts[0].As<For>()->body->stmts[0];
  EXPECT_EQ(inner.As<For>()->var->name.view(), "u_1");
  EXPECT_IR_EQ(schedule.Get(unit), inner);
}

/// B is made from A, and C from the transpose of B. The texts go into the loops and block of B.
LoweredFunc Transposing(const std::string& outer, const std::string& inner,
                        const std::string& head) {
  return ParseFunc(
      "function f (in A: int32[6, 6], out C: int32[6, 6]) {\nbuffer B: int32[6, 6]\n"
      "for (i, 0, 6) " +
      outer + " for (j, 0, 6) " + inner + " ScheduleBlock(B) {\n" + head +
      "\nB[vi, vj] = A[vi, vj]\n}\nfor (i, 0, 6) for (j, 0, 6) C[i, j] = B[j, i]\n}");
}

TEST(Schedule, RegionsThatAreStatedByLoopsStayTrueWhenTheBlockMoves) {
  const LoweredFunc func =
      Transposing("", "",
                  "vi, vj = axis.bind(i, j)\nread_buffers(_A[i(0:6), j(0:6)])\n"
                  "write_buffers(_B[i(0:6), j(0:6)])");
  const auto [after, refusal] = Try(func, "compute_at B C 0");
  ASSERT_EQ(refusal, "");
  EXPECT_THAT(Print(after),
              HasSubstr("write_buffers(_B[vi(undefined:undefined), vj(undefined:undefined)])"));
  EXPECT_TRUE(FreeNames(after).empty());
}

TEST(Schedule, RegionsLeaveOutABufferThatTheBlockDeclares) {
  const LoweredFunc func = ParseFunc(R"(function f (in A: int32[6], out B: int32[6]) {
    tensor V: int32[6] on A
    for (i, 0, 6) ScheduleBlock(B) {
      vi = axis.bind(i)
      write_buffers(_B[])
      buffer T: int32[4]
      for (j, 0, 4) ScheduleBlock(T) { T[j] = V[vi] }
      B[vi] = T[3]
    }
  })");
  const LoweredFunc after = Try(func, "split T 1 2,2").first;
  EXPECT_THAT(Print(after), HasSubstr("read_buffers(_A[vi(undefined:undefined)])"));
  EXPECT_TRUE(FreeNames(after).empty());
}

TEST(Schedule, NoStepPartsANameFromItsLoop) {
  const std::string axes = "vi, vj = axis.bind(i, j)\n";
  const std::string cites = "@attrs(k:expr(i))";
  const std::pair<LoweredFunc, std::string> cases[] = {
      {Transposing(cites, "", axes), "split B 0 2,3"},
      {Transposing(cites, "", axes), "fuse B 0,1"},
      {Transposing("", cites, axes), "reorder B 1,0"},
      {Transposing("", "", axes + "attrs(k:expr(i))"), "compute_at B C 0"},
      {Transposing("", "", "vi: spatial(i, i + 1), vj = axis.bind(i, j)"), "compute_at B C 0"}};
  for (const auto& [func, step] : cases)
    EXPECT_THAT(Try(func, step).second, HasSubstr("would name i outside its loop")) << step;
  EXPECT_THAT(Try(Transposing("", "", axes + "attrs(by:vars{i:1})"), "split B 0 2,3").second,
              HasSubstr("cannot split loop i: the key i of"));
  EXPECT_THAT(Print(Try(Transposing("", cites, axes), "split B 0 2,3").first),
              HasSubstr("expr(i_0 * 3 + i_1)"));
}

TEST(Schedule, AnswersQueries) {
  IRSchedule schedule(Workload(0), 7);
  EXPECT_THAT(schedule.GetChildBlocks("root"), ElementsAre("C_init", "C", "D"));
  EXPECT_THAT(schedule.GetChildBlocks(schedule.GetLoop("C", 0)), ElementsAre("C_init", "C"));
  EXPECT_THAT(schedule.GetProducers("D"), ElementsAre("C_init", "C"));
  EXPECT_THAT(schedule.GetConsumers("C"), ElementsAre("D"));
  EXPECT_FALSE(schedule.HasBlock("E"));
  const LoopRef fused = schedule.Fuse("D", {0, 1});
  const IRSchedule::Factors factors = IRSchedule(schedule).SamplePerfectTile(fused, 2, 3);
  EXPECT_EQ(factors, schedule.SamplePerfectTile(fused, 2, 3));
  EXPECT_EQ(factors[0] * factors[1], 15);
  EXPECT_LE(factors[1], 3);
}

TEST(Refusal, NamesTheFirstConflictOfAHugeFusedLoop) {
  IRSchedule schedule(
      Parse(R"(function f (in A: float32[1024, 1024, 1024], inout C: float32[1024, 1024]) {
    for (o, 0, 2) { for (f, 0, 536870912) {
      C[f % 1048576 / 1024, f % 1024] = C[f % 1048576 / 1024, f % 1024] + A[f % 1048576 / 1024, o * 512 + f / 1048576, f % 1024]
    } }
  })"));
  EXPECT_THAT([&] { schedule.Replay("bind C 1 blockIdx.x"); },
              testing::ThrowsMessage<ScheduleError>(testing::HasSubstr("f = 0 and f = 1048576")));
}

TEST(Schedule, GuessesNoTypeForAGuardOfADump) {
  const auto split = [](const std::string& parameters, const std::string& guard) {
    IRSchedule schedule(Parse("function f (_B, n, " + parameters + ") { for (i, 0, n) if (" +
                              guard + ") B[i] = 1 }"));
    schedule.Split("B", 0, {-1, 2});
    return Print(schedule.func());
  };
  for (const char* guard : {"s == s", "s + t - t == s", "s < t or s >= t"}) {
    EXPECT_THROW(split("s, t", guard), ScheduleError) << guard;
    EXPECT_THAT(split("s: float32, t: float32", guard), testing::HasSubstr(guard));
  }
  for (const char* guard : {"s < t", "s < n", "s + t < 3"})
    EXPECT_THAT(split("s, t", guard), testing::HasSubstr(guard));
}

TEST(Schedule, TakesNoVariableForAnIntegerByALoopOfItsName) {
  EXPECT_THROW(IRSchedule(Parse("function f (_B, n, s) { for (s, 0, n) B[s] = 0\n"
                                "if (s == s) B[0] = 1 }")),
               ScheduleError);
}

TEST(Schedule, NamesEachLoopOfADeepNestOfNamesakes) {
  constexpr int kDepth = 1'000;
  std::string text;
  for (int i = 0; i < kDepth; ++i) text += "for (i, 0, 1) ";
  IRSchedule schedule(Parse("function f (out B: int32[1]) { " + text + "B[i] = 1 }"));
  schedule.Reorder("B", {1, 0});
  EXPECT_THAT(Print(schedule.func()), testing::HasSubstr("B[i_999] = 1"));
}

}  // namespace
}  // namespace cinn_ir::test
