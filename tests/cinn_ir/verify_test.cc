#include <cinn_ir/parser.h>
#include <cinn_ir/verify.h>
#include <gmock/gmock.h>

#include "support/files.h"
#include "support/random_program.h"

namespace cinn_ir::test {
namespace {

using testing::HasSubstr;

std::string ProblemIn(const std::string& text) {
  try {
    Verify(Parse(text));
  } catch (const VerifyError& error) {
    return error.what();
  }
  return "";
}

std::string InFunction(const std::string& body) {
  return ProblemIn(
      "function f (in A: float32[4, n], out B: float32[4], out I: int64[4], n: int32) {\n" + body +
      "\n}");
}

TEST(Verify, AcceptsWellFormedPrograms) {
  for (const char* body :
       {"B[0] = A[1, n] + A[7]", "I[0] = n + 1", "I[0ll] = n * 2ll",
        "B[Ramp(0, 1, 4)] = Broadcast(1.0f, 4)", "B[0] = mystery(n) + 1",
        "int32 x = 1\n{ float32 x = 2.0f\n B[0] = x }", "for (n, 0, n) B[n] = A[0, n]",
        "thread_bind[threadIdx.x] for (i, 0, 4) {}\nthread_bind[threadIdx.x] for (i, 0, 4) {}",
        "ScheduleBlock(b) { read_buffers(_Z[q(0:1)]) }"}) {
    EXPECT_EQ(InFunction(body), "") << body;
  }
  EXPECT_EQ(ProblemIn("function f (_A, _B) { A[S0] = B[blockIdx.x] + T[0] * 1.0f }"), "");
  EXPECT_EQ(ProblemIn("B[i] = n"), "");
}

TEST(Verify, NamesEachProblem) {
  const std::pair<const char*, const char*> cases[] = {
      {"B[0] = A[0, 0] + 1",
       "this Add mixes float32 and int32; cast one of them, at body.stmts[0].value"},
      {"B[0] = 1.0", "B holds float32, but is given float64"},
      {"int32 x = 1ll", "x holds int32, but is given int64"},
      {"B[0, 0] = 1.0f", "B has rank 1, but is given 2 indices"},
      {"B[0.5f] = 1.0f", "an index of this Store is float32"},
      {"if (n) {}", "the condition of this IfThenElse is int32, but must be bool"},
      {"for (i, 0, 1.0f) {}", "a bound of this For is float32"},
      {"B[0] = exp(1.0f, 2.0f)", "exp takes 1 argument, not 2"},
      {"B[i] = 1.0f", "variable i is not defined here, at body.stmts[0].indices[0]"},
      {"for (i, 0, 2) {}\nB[i] = 1.0f", "variable i is not defined here"},
      {"{ buffer T: float32[1] }\nB[0] = T[0]", "tensor T is not defined here"},
      {"B[0] = A", "B holds float32, but is given float32*"},
      {"B[0] = float32(\"s\")", "cannot cast handle to float32"},
      {"vectorize[0] for (i, 0, 4) {}", "a vector factor cannot be 0"},
      {"tensor U: float32[5] on B", "U is larger than the buffer B"},
      {"free(_A)", "this writes to A"},
      {"int32 x = x", "variable x is not defined here"},
      {"buffer T: float32[m]", "variable m is not defined here"},
      {"buffer T: float32[-1]", "an extent cannot be -1"},
      {"int32 x = 1\nint32 x = 2", "variable x is already defined in this scope"},
      {"buffer A: float32[1]", "buffer A is already defined in this scope"},
      {"A[0, 0] = 1.0f", "this writes to A, which is an `in` parameter"},
      {"tensor V: float32[4] on A\nV[0] = 1.0f", "this writes to A"},
      {"g() @writes(A)", "this writes to A"},
      {"float32*(get_addr(A[0, 0]))[0] = 1.0f", "this writes to A"},
      {"float32* p = get_addr(A[0, 0])\np[0] = 1.0f", "this writes through p to an `in` parameter"},
      {"thread_bind[threadIdx.x] for (i, 0, 4) if (true) thread_bind[threadIdx.x] for (j, 0, 4) {}",
       "inside another that is bound to threadIdx.x"},
  };
  for (const auto& [body, expected] : cases) EXPECT_THAT(InFunction(body), HasSubstr(expected));
}

TEST(Verify, EveryProblemHasAPathIntoTheProgram) {
  int problems = 0;
  for (std::uint64_t seed = 0; seed < 1'000; ++seed) {
    const Node program = RandomProgram(seed);
    for (const Problem& problem : FindProblems(program)) {
      ASSERT_EQ(Follow(program, problem.path).back().steps, problem.path.size()) << problem.message;
      ++problems;
    }
  }
  EXPECT_GT(problems, 1'000);
}

TEST(Verify, AcceptsWhatCinnGotRight) {
  if (!CasesFolder()) GTEST_SKIP() << "CINN_IR_CASES is not set";
  int checked = 0;
  for (const auto& folder : std::filesystem::directory_iterator(*CasesFolder() / "cinn")) {
    const std::string verdict = ReadFile(folder.path() / "expected.txt");
    if (verdict.contains("unbound name")) {
      EXPECT_THAT(ProblemIn(ReadFile(folder.path() / "after.ir")), HasSubstr("not defined"))
          << folder;
    }
    if (!verdict.contains("cinn: same")) continue;
    for (const char* file : {"before.ir", "after.ir", "before.dump.ir", "after.dump.ir"})
      EXPECT_EQ(ProblemIn(ReadFile(folder.path() / file)), "") << folder;
    ++checked;
  }
  EXPECT_GT(checked, 50);
}

}  // namespace
}  // namespace cinn_ir::test
