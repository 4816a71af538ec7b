// A block has one shared buffer, wherever it is declared. Runs, proofs and lowering agree on that.
#include <cinn_ir/interpreter.h>
#include <cinn_ir/passes.h>
#include <cinn_ir/printer.h>
#include <gmock/gmock.h>

#include "equivalence/judged.h"

namespace cinn_ir::test {
namespace {

using ::testing::HasSubstr;

constexpr const char* kParameters = "in A: float32[4, 4], out X: float32[4, 4]";
constexpr const char* kSerial = "for (k, 0, 4) for (i, 0, 4) X[k, i] = A[k, 3 - i]";

LoweredFunc Func(const std::string& body) {
  return ParseFunc(std::string("function f (") + kParameters + ") {\n" + body + "\n}");
}

std::optional<RunFault> FaultOf(const LoweredFunc& func) {
  try {
    Interpret(func, SeededArguments(func, 1));
  } catch (const RunError& error) {
    return error.fault();
  }
  return std::nullopt;
}

TEST(Shared, TheNextIterationNeedsABarrierToo) {
  const std::string threads = "thread_bind[threadIdx.x] for (i, 0, 4) ";
  const std::string declare = "buffer T: float32[4] @shared\n";
  for (const std::string& start :
       {threads + "for (k, 0, 4) {\n" + declare +
            "T[i] = A[k, i]\n__syncthreads()\nX[k, i] = T[3 - i]\n",
        "thread_bind[blockIdx.x] for (b, 0, 1) for (k, 0, 4) {\n" + declare + threads +
            "T[i] = A[k, i]\n__syncthreads()\n" + threads + "X[k, i] = T[3 - i]\n"}) {
    EXPECT_EQ(FaultOf(Func(start + "}")), RunFault::kRace) << start;
    EXPECT_THAT(Summary(Judged(kParameters, kSerial, start + "}")),
                HasSubstr("different: after has a fault: race"))
        << start;
    EXPECT_EQ(FaultOf(Func(start + "__syncthreads()\n}")), std::nullopt) << start;
    EXPECT_EQ(Summary(Judged(kParameters, kSerial, start + "__syncthreads()\n}")), kExact) << start;
  }
}

TEST(Shared, ABufferOfNoScopeIsSharedByTheThreadsInsideItsDeclaration) {
  const std::string threads = "thread_bind[threadIdx.x] for (i, 0, 4) ";
  const std::string start =
      "thread_bind[threadIdx.y] for (k, 0, 4) {\nbuffer T: float32[4]\n" + threads;
  const std::string racy = start + "{\nT[0] = A[k, 3 - i]\nX[k, i] = T[0]\n}\n__syncthreads()\n}";
  EXPECT_EQ(FaultOf(Func(racy)), RunFault::kRace);
  EXPECT_THAT(Summary(Judged(kParameters, kSerial, racy)),
              HasSubstr("different: after has a fault: race"));
  const std::string right =
      start + "T[i] = A[k, i]\n__syncthreads()\n" + threads + "X[k, i] = T[3 - i]\n}";
  EXPECT_EQ(FaultOf(Func(right)), std::nullopt);
  EXPECT_THAT(Summary(Judged(kParameters, kSerial, right)), HasSubstr("give it a scope"));
}

TEST(Shared, KeepsEachThreadsElementWhenLowered) {
  const std::string y = "thread_bind[threadIdx.y] for (k, 0, 4) ";
  const std::string x = "thread_bind[threadIdx.x] for (i, 0, 4) ";
  const std::string declare = "{\nbuffer T: float32[4, 4] @shared\n";
  const std::string body = "{\nT[k, i] = A[k, i]\nX[k, i] = T[k, i]\n}\n";
  for (const std::string& kernel : {y + x + declare + body + "}", y + declare + x + body + "}",
                                    y + declare + x + body + "__syncthreads()\n}"}) {
    ASSERT_EQ(FaultOf(Func(kernel)), std::nullopt) << kernel;
    EXPECT_EQ(FaultOf(Lower(Func(kernel)).func()), std::nullopt) << kernel;
  }
}

TEST(Shared, ABarrierDoesNotOrderBlocks) {
  const std::string blocks = "thread_bind[blockIdx.x] for (k, 0, 4) ";
  const auto kernel = [&](const std::string& write, const std::string& read) {
    return "buffer G: float32[4, 4]\nthread_bind[threadIdx.x] for (i, 0, 4) {\n" + blocks + write +
           " = A[k, i]\n__syncthreads()\n" + blocks + "X[k, i] = " + read + "\n}";
  };
  const std::string racy = kernel("G[3 - k, i]", "G[3 - k, 3 - i] + 0.0f * G[k, i]");
  EXPECT_EQ(FaultOf(Func(racy)), RunFault::kRace);
  EXPECT_THAT(Summary(Judged(kParameters, kSerial, racy)), HasSubstr("two blocks"));
  EXPECT_EQ(Summary(Judged(kParameters, kSerial, kernel("G[k, i]", "G[k, 3 - i]"))), kExact);
}

TEST(Shared, ABarrierOfOneBlockDoesNotOrderTheThreadsOfAnother) {
  const std::string blocks = "thread_bind[blockIdx.x] for (k, 0, 4) ";
  const std::string body = "buffer G: float32[4, 4]\nthread_bind[threadIdx.x] for (i, 0, 4) {\n" +
                           blocks + "G[k, i] = A[k, i]\n" + blocks +
                           "if (k == 1) __syncthreads()\n" + blocks + "X[k, i] = G[k, 3 - i]\n}";
  EXPECT_THAT(Summary(Judged(kParameters, kSerial, body)), HasSubstr("race"));
}

TEST(Shared, AShorterLoopLeavesThreadsOutOfItsBarrier) {
  const auto kernel = [](int length) {
    const std::string threads = "thread_bind[threadIdx.x] for (i, 0, ";
    return "buffer T: float32[4] @shared\nthread_bind[blockIdx.x] for (k, 0, 4) {\n" + threads +
           "4) T[i] = A[k, i]\n" + threads + std::to_string(length) + ") __syncthreads()\n" +
           threads + "4) X[k, i] = T[3 - i]\n}";
  };
  EXPECT_EQ(FaultOf(Func(kernel(2))), RunFault::kDivergentBarrier);
  EXPECT_THAT(Summary(Judged(kParameters, kSerial, kernel(2))), HasSubstr("only some threads"));
  for (const int length : {4, 6})
    EXPECT_EQ(Summary(Judged(kParameters, kSerial, kernel(length))), kExact);
}

TEST(Shared, AWriteOutsideTheThreadsWaitsForTheirReads) {
  const std::string start =
      "buffer T: float32[4] @shared\nthread_bind[blockIdx.x] for (b, 0, 1) for (k, 0, 4) {\n"
      "for (i, 0, 4) T[i] = A[k, i]\nthread_bind[threadIdx.x] for (i, 0, 4) X[k, i] = T[3 - i]\n";
  EXPECT_EQ(FaultOf(Func(start + "}")), RunFault::kRace);
  EXPECT_THAT(Summary(Judged(kParameters, kSerial, start + "}")),
              HasSubstr("different: after has a fault: race"));
  EXPECT_EQ(Summary(Judged(kParameters, kSerial, start + "__syncthreads()\n}")), kExact);
}

TEST(Shared, HasOneShape) {
  const std::string body =
      "for (k, 0, 4) thread_bind[threadIdx.x] for (i, 0, 4) {\nbuffer T: float32[i + 1] @shared\n"
      "T[i] = A[k, 3 - i]\n__syncthreads()\nX[k, i] = T[i]\n}";
  EXPECT_EQ(FaultOf(Func(body)), RunFault::kCannotRun);
  EXPECT_THAT(Summary(Judged(kParameters, kSerial, body)), HasSubstr("different shapes"));
}

TEST(Shared, IsShrunkInALoopOnlyBehindABarrier) {
  const std::string threads = "thread_bind[threadIdx.x] for (i, 0, 4) ";
  const std::string declare = "buffer T: float32[4, 4] @shared\n";
  const std::string loops = "thread_bind[blockIdx.x] for (b, 0, 1) for (k, 0, 4) {\n";
  const std::string body =
      threads + "T[k, i] = A[k, i]\n__syncthreads()\n" + threads + "X[k, i] = T[k, 3 - i]\n";
  for (const std::string& head : {declare + loops, loops + declare}) {
    for (const bool has_barrier : {false, true}) {
      const LoweredFunc before = Func(head + body + (has_barrier ? "__syncthreads()\n}" : "}"));
      const LoweredFunc after = Lower(before).func();
      EXPECT_EQ(Summary(IrEquivalent(before, after)), kExact) << after;
      EXPECT_EQ(FaultOf(after), std::nullopt) << after;
      EXPECT_THAT(Print(after), HasSubstr(has_barrier ? "[1, 4] @shared" : "[4, 4] @shared"));
    }
  }
}

}  // namespace
}  // namespace cinn_ir::test
