// Compiles and runs the manual's C++ examples. Each test defines the names that its example uses.
#include <cinn_ir/cinn_ir.h>
#include <cinn_ir/gtest_equivalent.h>
#include <gmock/gmock.h>

#include <iostream>
#include <unordered_set>

#include "support/files.h"

namespace cinn_ir::test {
namespace {

using testing::HasSubstr;
using testing::internal::CaptureStdout;
using testing::internal::GetCapturedStdout;

constexpr std::string_view kScale = R"(function f (in A: float32[8], out B: float32[8]) {
  for (k, 0, 8) B[k] = A[k] * float32(1 + 1)
})";

TEST(Manual, Readme) {
  const LoweredFunc original = ParseFunc(kScale);
  const LoweredFunc lowered = Lower(original).func();
#include "README_1.inc"
}

TEST(Manual, Comparing) {
  const Node a = Parse("for (i, 0, 4) f(i)");
  const Node b = Parse("for (i_1, 0, 4) f(i_1)");
  const CompareOptions options = {.names = Names::kAlpha};
#include "comparing_1.inc"
  EXPECT_TRUE(equal && !first && all.empty() && same_stems);
  EXPECT_EQ(hash, IrHash(b, options));
}

TEST(Manual, SetsOfPrograms) {
  const std::vector<Node> candidates = {ParseFunc(kScale), ParseFunc("function g () {}"),
                                        ParseFunc(kScale)};
  int measured = 0;
  const auto Measure = [&](const Node& /*candidate*/) { ++measured; };
#include "comparing_2.inc"
  EXPECT_EQ(measured, 2);
  EXPECT_TRUE(seen.insert(ParseFunc("function f () {}")).second);
  EXPECT_FALSE(seen.insert(ParseFunc("function g () {}")).second);
}

TEST(Manual, Assertions) {
  const Node func = Parse("function g (out C: int32[1]) { C[0] = 1 }");
  const Node first = Parse("f(0)");
  const std::vector<Node> funcs = {first, Parse("f(1)")};
  const Node& actual = first;
  const Node& before = first;
  const char* const expected = "f(0)";
  const char* const after = "f(2)";
  const TempFolder folder;
  folder.Write("golden/matmul.ir", Print(func));
  const std::filesystem::path start = std::filesystem::current_path();
  std::filesystem::current_path(folder.Path());
#include "testing_1.inc"
  std::filesystem::current_path(start);
}

TEST(Manual, Nodes) {
#include "architecture_1.inc"
  EXPECT_EQ(std::tuple_size_v<decltype(std::declval<Store>().Fields())>, 3);
}

TEST(Manual, Builder) {
#include "architecture_2.inc"
  EXPECT_IR_EQUIVALENT(matmul, ReadFile(InProject("examples/before.ir")));
}

TEST(Manual, Interpreter) {
  const LoweredFunc func =
      ParseFunc("function f (out B: int32[n], n: int32) { for (i, 0, n) B[i] = i }");
  CaptureStdout();
#include "interpreter_1.inc"
  EXPECT_EQ(GetCapturedStdout(), "[0, 1, 2, 3, 4, 5, 6, 7]");
}

TEST(Manual, Passes) {
  LoweredFunc func = ParseFunc(
      "function f (out B: int32[1]) { B[0] = my_callee(1) @type(int32) * my_callee(1) @type(int32) "
      "}");
#include "passes_1.inc"
  EXPECT_EQ(func->body->stmts.size(), 2);
}

TEST(Manual, Formulas) {
#include "passes_2.inc"
  EXPECT_IR_EQUIVALENT(func, Lower(func).func());
}

TEST(Manual, Schedule) {
  const std::string_view text = kScale;
  CaptureStdout();
#include "schedule_1.inc"
  EXPECT_THAT(GetCapturedStdout(), HasSubstr("split B 0 -1,4\nparallel B 0"));
}

TEST(Manual, Equivalence) {
  const LoweredFunc func = ParseFunc(kScale);
  IRSchedule schedule(func);
  schedule.Split("B", 0, {-1, 3});
  const LoweredFunc& before = func;
  const LoweredFunc after = schedule.func();
#include "equivalence_1.inc"
  EXPECT_TRUE(result.IsProved());
}

}  // namespace
}  // namespace cinn_ir::test
