#include <cinn_ir/interpreter.h>
#include <cinn_ir/parser.h>
#include <cinn_ir/verify.h>
#include <gmock/gmock.h>

namespace cinn_ir {
namespace {

/// Runs `body` with A = 1, 2, 3, 4 and n = 4, and returns B.
std::string Output(const std::string& body, const std::string& out = "float32[4]") {
  const LoweredFunc func =
      ParseFunc("function f (in A: float32[4], out B: " + out + ", n: int32) {\n" + body + "\n}");
  const Arguments arguments = {{"A", TensorData::Of(kFloat32, {4}, {1, 2, 3, 4})},
                               {"n", TensorData::Of(kInt32, {}, {4})}};
  return Interpret(func, arguments).at("B").ToString();
}

std::optional<RunFault> FaultOf(const std::string& body) {
  try {
    Output(body);
  } catch (const RunError& error) {
    return error.fault();
  }
  return std::nullopt;
}

TEST(Interpreter, UsesTrueWidths) {
  EXPECT_EQ(Output("B[0] = (int8_t)100 + (int8_t)100", "int8[1]"), "[-56]");
  EXPECT_EQ(Output("B[0] = 0ull - 1ull", "uint64[1]"), "[18446744073709551615]");
  EXPECT_EQ(Output("B[0] = (float16)2048.0f + (float16)1.0f", "float16[1]"), "[2048.0]");
  EXPECT_EQ(Output("B[0] = bfloat16(257.0f)", "bfloat16[1]"), "[256.0]");
  EXPECT_EQ(Output("B[0] = 16777216.0f + 1.0f", "float32[1]"), "[16777216.0]");
  EXPECT_EQ(Output("B[0, 0] = -7 / 2\nB[0, 1] = -7 % 2\nB[2] = floordiv(-7, 2)\nB[3] = popc(-1)",
                   "int32[2, 2]"),
            "[[-3, -1], [-4, 32]]");
}

TEST(Interpreter, RunsVectorsPolyForsCallsAndViews) {
  EXPECT_EQ(Output("B[Ramp(0, 1, 4)] = A[Ramp(3, -1, 4)] * Broadcast(2.0f, 4)"),
            "[8.0, 6.0, 4.0, 2.0]");
  EXPECT_EQ(Output("poly_for (i, 0, i < n, 2) { B[i] = pow(A[i], 2.0f) }"), "[1.0, 0.0, 9.0, 0.0]");
  EXPECT_EQ(Output("tensor V: float32[2, 2] on A\nB[0] = V[1, 0]", "float32[n - 3]"), "[3.0]");
  EXPECT_EQ(Output("B[0] = select(n > 9, A[n], 5.0f)", "float32[1]"), "[5.0]");
}

TEST(Interpreter, RunsReductions) {
  const auto over = [](const std::string& op, const std::string& rest) {
    return Output("B[0] = Reduce(" + op + " over (k: reduce(1, n)), " + rest + ")", "float32[1]");
  };
  EXPECT_EQ(over("sum", "A[k], 0.5f"), "[9.5]");
  EXPECT_EQ(over("sub", "A[k], 20.0f"), "[11.0]");
  EXPECT_EQ(over("mul", "A[k]"), "[24.0]");
  EXPECT_EQ(over("div", "A[k], 48.0f"), "[2.0]");
  EXPECT_EQ(over("max", "-A[k]"), "[-2.0]");
  EXPECT_EQ(over("min", "A[k]"), "[2.0]");
  EXPECT_EQ(over("sum", "Reduce(mul over (j: reduce(0, k)), A[j])"), "[9.0]");
  EXPECT_EQ(Output("B[0] = Reduce(all over (k: reduce(0, n)), A[k] > 1.0f)\n"
                   "B[1] = Reduce(any over (k: reduce(0, n)), A[k] > 3.0f)",
                   "bool[2]"),
            "[false, true]");
  EXPECT_EQ(Output("B[0] = Reduce(sum over (i: reduce(0, 2), j: reduce(i, 3)), i * 10 + j)\n"
                   "B[1] = Reduce(sum over (i: reduce(n, 0)), i, 7)",
                   "int32[2]"),
            "[26, 7]");
  EXPECT_EQ(FaultOf("B[0] = Reduce(sum over (k: reduce(0, 5)), A[k])"), RunFault::kOutOfRange);
  EXPECT_EQ(FaultOf("B[0] = Reduce(sum, A[0], 0.0f) + Reduce(sum over (k), A[k])"),
            RunFault::kCannotRun);
}

TEST(Interpreter, FollowsPointers) {
  const std::string pointers =
      "float32* p = float32*(get_addr(A[2]))\nfloat32* q = float32*(get_addr(B[1]))\n";
  EXPECT_EQ(Output(pointers + "q[0] = p[1]\nq[-1] = p[-2]\nB[2] = q[0] + B[0]"),
            "[1.0, 4.0, 5.0, 0.0]");
  EXPECT_EQ(Output("B[Ramp(0, 1, 2)] = float32x2*(get_addr(A[0]))[1]"), "[3.0, 4.0, 0.0, 0.0]");
  EXPECT_EQ(Output("B[0] = int32*(get_addr(A[0]))[0]", "int32[1]"), "[1065353216]");
  EXPECT_EQ(FaultOf(pointers + "B[0] = p[2]"), RunFault::kOutOfRange);
  EXPECT_EQ(FaultOf(pointers + "q[-2] = 1.0f"), RunFault::kOutOfRange);
  EXPECT_EQ(FaultOf(pointers + "B[0] = q[1]"), RunFault::kUnwrittenRead);
  EXPECT_EQ(FaultOf(pointers + "parallel for (i, 0, 2) { q[0] = A[i] }"), RunFault::kRace);
}

TEST(Interpreter, LaysOutBuffersByTheirStrides) {
  const auto filled = [](const std::string& strides) {
    return "buffer T: float32[2, 2] @strides(" + strides +
           ")\ntensor V: float32[4] on T\n"
           "tensor S: float32[2, 2] on T\nfor (i, 0, 4) { T[i / 2, i % 2] = A[i] }\n";
  };
  EXPECT_EQ(Output(filled("1, 2") + "for (i, 0, 4) { B[i] = V[i] }"), "[1.0, 3.0, 2.0, 4.0]");
  EXPECT_EQ(Output(filled("1, 2") + "B[0] = T[1]\nB[1] = S[0, 1]", "float32[2]"), "[2.0, 2.0]");
  EXPECT_EQ(Output(filled("n, 1") + "B[0] = float32*(get_addr(T[0, 1]))[3]", "float32[1]"),
            "[3.0]");
  EXPECT_EQ(Output(filled("-2, 1") + "B[0] = float32*(get_addr(T[0, 0]))[-1]", "float32[1]"),
            "[4.0]");
  EXPECT_EQ(Output("tensor V: float32[4] on B\nfor (i, 0, 4) { V[i] = A[i] }",
                   "float32[2, 2] @strides(1, 2)"),
            "[[1.0, 3.0], [2.0, 4.0]]");
  EXPECT_EQ(FaultOf(filled("3, 1") + "B[0] = V[2]"), RunFault::kUnwrittenRead);
  EXPECT_EQ(FaultOf(filled("1, 1")), RunFault::kCannotRun);
  EXPECT_EQ(FaultOf(filled("2000000000, 1")), RunFault::kCannotRun);
}

TEST(Interpreter, FindsFaults) {
  EXPECT_EQ(FaultOf("B[0] = A[n]"), RunFault::kOutOfRange);
  EXPECT_EQ(FaultOf("B[0] = B[1]"), RunFault::kUnwrittenRead);
  EXPECT_EQ(
      FaultOf("for (i, 0, 2) { buffer T: float32[1]\nif (i == 0) { T[0] = 1.0f }\nB[i] = T[0] }"),
      RunFault::kUnwrittenRead);
  EXPECT_EQ(FaultOf("B[n * 1073741824] = 1.0f"), RunFault::kOverflow);
  EXPECT_EQ(FaultOf("B[0] = float32(n * 1073741824)"), std::nullopt);
  EXPECT_EQ(FaultOf("B[0] = float32(1 / (n - 4))"), RunFault::kDivisionByZero);
  EXPECT_EQ(FaultOf("launch(1)"), RunFault::kCannotRun);
  EXPECT_THROW(Output("B[0] = 1"), VerifyError);
}

TEST(Interpreter, FindsRaces) {
  for (const std::string kind :
       {"parallel", "vectorize[4]", "thread_bind[threadIdx.x]", "thread_bind[blockIdx.x]"}) {
    EXPECT_EQ(FaultOf(kind + " for (i, 0, 4) { B[i] = A[0] }"), std::nullopt) << kind;
    EXPECT_EQ(FaultOf(kind + " for (i, 0, 4) { B[0] = A[i] }"), RunFault::kRace) << kind;
    EXPECT_EQ(
        FaultOf("for (i, 0, 4) { B[i] = A[i] }\n" + kind + " for (i, 0, 3) { B[i] = B[i + 1] }"),
        RunFault::kRace)
        << kind;
  }
}

TEST(Interpreter, KnowsBarriersAndScopes) {
  const auto reverse = [](const std::string& scope, const std::string& between) {
    return "buffer T: float32[4] @" + scope +
           "\nthread_bind[threadIdx.x] for (i, 0, 4) {\nT[i] = A[i]\n" + between +
           "\nB[i] = T[3 - i] }";
  };
  EXPECT_EQ(Output(reverse("shared", "__syncthreads()")), "[4.0, 3.0, 2.0, 1.0]");
  EXPECT_EQ(FaultOf(reverse("local", "__syncthreads()")), RunFault::kUnwrittenRead);
  EXPECT_EQ(FaultOf(reverse("shared", "if (i < 2) { __syncthreads() }")),
            RunFault::kDivergentBarrier);
  const auto siblings = [](const std::string& between) {
    return "buffer T: float32[2] @shared\nthread_bind[blockIdx.x] for (b, 0, 2) {\n"
           "thread_bind[threadIdx.x] for (i, 0, 2) { T[i] = A[b * 2 + i] }\n" +
           between + "\nthread_bind[threadIdx.x] for (i, 0, 2) { B[b * 2 + i] = T[1 - i] } }";
  };
  EXPECT_EQ(Output(siblings("__syncthreads()")), "[2.0, 1.0, 4.0, 3.0]");
  EXPECT_EQ(FaultOf(siblings("")), RunFault::kRace);
}

TEST(Interpreter, ThreadsShareABufferThatEachDeclares) {
  const auto staged = [](const std::string& scope, const std::string& index) {
    return "thread_bind[threadIdx.x] for (i, 0, 4) {\nbuffer T: float32[4] @" + scope + "\nT[" +
           index + "] = A[i]\nB[i] = T[" + index + "] }";
  };
  EXPECT_EQ(FaultOf(staged("shared", "0")), RunFault::kRace);
  EXPECT_EQ(Output(staged("shared", "i")), "[1.0, 2.0, 3.0, 4.0]");
  EXPECT_EQ(
      FaultOf(
          "thread_bind[threadIdx.y] for (i, 0, 2) thread_bind[threadIdx.x] for (j, 0, i + 1) {\n"
          "buffer T: float32[2, 2] @shared\nT[i, j] = A[j]\nB[i * 2 + j] = T[i, j] }"),
      std::nullopt);
  EXPECT_EQ(Output(staged("local", "0")), "[1.0, 2.0, 3.0, 4.0]");
}

TEST(Interpreter, ThreadsShareItWhateverStandsAroundItsDeclaration) {
  const auto fault = [](const std::string& around, const std::string& shape, const std::string& at,
                        const std::string& after = "") {
    return FaultOf("thread_bind[blockIdx.x] for (b, 0, 2) thread_bind[threadIdx.x] for (i, 0, 2) " +
                   around + " {\n{\nbuffer T: float32[" + shape + "] @shared\nT[" + at +
                   "] = A[i]\nfloat32 t = T[" + at + "]\n}\n" + after + "\n}");
  };
  for (const std::string around : {"", "if (i < n)", "for (k, 0, 2)", "parallel for (k, 0, 2)"}) {
    for (const std::string shape : {"2", "n", "i + 1"}) {
      EXPECT_EQ(fault(around, shape, "0"), RunFault::kRace) << around << shape;
      EXPECT_EQ(fault(around, shape, "i"), std::nullopt) << around << shape;
    }
  }
  EXPECT_EQ(fault("if (i == 1)", "2", "0"), std::nullopt);
  EXPECT_EQ(fault("for (k, 0, 2)", "2", "(i + k) % 2"), RunFault::kRace);
  EXPECT_EQ(fault("for (k, 0, 2)", "2", "(i + k) % 2", "__syncthreads()"), std::nullopt);
}

TEST(Interpreter, GuessesNothingFromAnUnknownType) {
  EXPECT_EQ(FaultOf("unknown t = A[1]\nB[Ramp(0, 1, 4)] = Broadcast(t, 4)"), RunFault::kCannotRun);
  EXPECT_EQ(FaultOf("unknown t = A[Ramp(0, 1, 4)]\nB[Ramp(0, 1, 4)] = t"), RunFault::kCannotRun);
  EXPECT_EQ(FaultOf("unknown m = 4\nfor (i, 0, m) B[i] = A[i]"), RunFault::kCannotRun);
  EXPECT_EQ(Output("for (i: unknown, 0, 4) B[i] = i * 2000000000 / 2000000000", "int32[4]"),
            "[0, 1, 0, 0]");
  EXPECT_EQ(Output("B[0] = abs(n + 300) @type(int8)", "int32[1]"), "[48]");
}

TEST(Interpreter, ReadsTheBoundsOfAConcurrentLoopBeforeItsIterations) {
  for (const std::string kind : {"parallel", "vectorize[2]", "thread_bind[blockIdx.x]"})
    EXPECT_EQ(Output("B[1] = 2\n" + kind + " for (i, 0, B[1]) B[i] = 7", "int32[2]"), "[7, 7]");
}

TEST(Interpreter, ABarrierUndoesNoAssignmentToALane) {
  const std::string threads = "thread_bind[threadIdx.x] for (t, 0, 4) {\n";
  const std::string vector = "float32x4 v = Broadcast(0.0f, 4)\n";
  EXPECT_EQ(
      Output(threads + vector +
             "for (k, 0, 4) {\nv[k] = A[k] * A[t]\n__syncthreads()\n}\nB[t] = v[1] + v[3]\n}"),
      "[6.0, 12.0, 18.0, 24.0]");
  EXPECT_EQ(Output(vector + threads + "v[t] = A[t]\n__syncthreads()\n}\nB[Ramp(0, 1, 4)] = v"),
            "[1.0, 2.0, 3.0, 4.0]");
}

TEST(Interpreter, AllocatesAndFreesAmongThreads) {
  const std::string threads = "thread_bind[threadIdx.x] for (t, 0, 4) {\n";
  for (const std::string scope : {"", "@local"}) {
    const std::string written = "buffer T: float32[4] " + scope + "\n" + threads + "T[t] = A[t]\n";
    EXPECT_EQ(FaultOf(written + "alloc(_T, 4) @body {\n__syncthreads()\nB[t] = T[t]\n}\n}"),
              RunFault::kUnwrittenRead);
    EXPECT_EQ(FaultOf(written + "free(_T)\nB[t] = T[t]\n}"), RunFault::kUnwrittenRead);
    EXPECT_EQ(FaultOf(written + "}\nfree(_T)\n" + threads + "B[t] = T[t]\n}"),
              RunFault::kUnwrittenRead);
  }
  EXPECT_EQ(Output("buffer T: float32[1] @local\n" + threads +
                   "alloc(_T, 1) @body { T[0] = A[t] }\n__syncthreads()\nB[t] = T[0]\n}"),
            "[1.0, 2.0, 3.0, 4.0]");
  EXPECT_EQ(Output(threads + "buffer T: float32[t + 1] @local\nT[t] = A[t]\n__syncthreads()\n"
                             "B[t] = T[t]\n}"),
            "[1.0, 2.0, 3.0, 4.0]");
}

TEST(Interpreter, FindsANameBelowManyOthers) {
  std::string lets;
  for (int i = 0; i < 100; ++i) lets += "int32 t" + std::to_string(i) + " = x\n";
  const LoweredFunc func =
      ParseFunc("function f (out B: int32[3]) {\nint32 x = 1\n" + lets +
                "for (i, 0, 2) {\nint32 x = i + 5\n" + lets + "B[i] = x + t0\n}\nB[2] = x + t0\n}");
  EXPECT_EQ(Interpret(func, SeededArguments(func, 0)).at("B").ToString(), "[10, 12, 2]");
}

std::string RefusalOf(const std::string& body, const RunOptions& options = {}) {
  try {
    Interpret(ParseFunc("function f (out B: int32[1]) {\n" + body + "\n}"), {}, options);
  } catch (const RunError& error) {
    EXPECT_EQ(error.fault(), RunFault::kCannotRun);
    return error.what();
  }
  return "none";
}

TEST(InterpreterLimits, TheLastStepIsAllowed) {
  // The function's Block and the loop, and then a Block, a store and an iteration ten times.
  EXPECT_EQ(RefusalOf("for (i, 0, 10) B[0] = i", {.max_steps = 32}), "none");
  EXPECT_EQ(RefusalOf("for (i, 0, 10) B[0] = i", {.max_steps = 31}),
            "the run takes more than 31 steps");
}

TEST(InterpreterLimits, LanesCountAsElements) {
  EXPECT_EQ(RefusalOf("buffer T: int8[33554433]"),
            "T has the shape [33554433], but must have from 0 to 33554432 elements");
  EXPECT_EQ(RefusalOf("buffer T: int8x4[8388609]"),
            "T has the shape [8388609], but must have from 0 to 8388608 elements");
}

TEST(InterpreterLimits, ALoopAroundABarrierIsNotLaidOutInAdvance) {
  const std::string loop =
      "thread_bind[threadIdx.x] for (t, 0, 2) for (i, 0, 2000000000) {\n"
      "__syncthreads()\nif (i == 3) launch()\n}";
  EXPECT_THAT(RefusalOf(loop, {.max_steps = 1000}), testing::HasSubstr("launch"));
}

TEST(InterpreterLimits, TooManyThreadsAtABarrierAreRefused) {
#ifdef CINN_IR_ASAN
  GTEST_SKIP() << "a million threads take too long here";
#endif
  EXPECT_EQ(RefusalOf("thread_bind[threadIdx.x] for (t, 0, 1048577) __syncthreads()"),
            "more than 1048576 threads share a barrier");
}

}  // namespace
}  // namespace cinn_ir
