// Two files read side by side share statements, and still report their own lines.
#include <cinn_ir/func.h>
#include <cinn_ir/gtest.h>
#include <cinn_ir/regression.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <sstream>

#include "support/effort.h"
#include "support/files.h"
#include "support/random_program.h"

namespace cinn_ir::test {
namespace {

std::string JsonOf(const Program& a, const Program& b) {
  std::ostringstream out;
  WriteJson({.sections = {CompareSides(a, b)}}, out);
  return out.str();
}

TEST(ReadPair, ReportsWhatSeparateReadsDo) {
  const TempFolder folder;
  for (int seed = 0; seed < Scaled(500); ++seed) {
    const std::string a = folder.Write("a.ir", Print(RandomProgram(seed)));
    const std::string b =
        folder.Write("b.ir", "\n" + Print(RandomProgram(seed, {.changed_choice = seed * 7})));
    const auto [lhs, rhs] = ReadPair(a, b);
    ASSERT_EQ(JsonOf(lhs, rhs),
              JsonOf(Program(Source(SourceText::Read(a))), Program(Source(SourceText::Read(b)))))
        << "seed " << seed;
  }
}

TEST(ReadPair, LargeFilesWithManyNames) {
  std::string text = "function f (_A)\r\n{\r\n";
  for (int i = 0; i < 20'000; ++i) {
    text += fmt::format("{0:800}for (i{1}, 0, 4) {{ {{\r\n  T{1}[i{1}] = A[{1}] }} }}\r\n", "", i);
  }
  text += std::string(1 << 20, ' ') + '}';
  const TempFolder folder;
  const std::string a = folder.Write("a.ir", text);
  const std::string b = folder.Write("b.ir", text.replace(text.find("A[19000]"), 8, "A[1]"));
  const auto [lhs, rhs] = ReadPair(a, b);
  EXPECT_THAT(JsonOf(lhs, rhs),
              testing::HasSubstr(R"("line": 38004, "column": 22, "text": "19000")"));
  const auto& before = lhs.node.As<FuncNode>()->body->stmts;
  EXPECT_TRUE(before[7].SameAs(rhs.node.As<FuncNode>()->body->stmts[7]));
  EXPECT_IR_EQ(before[19'999], "for (i19999, 0, 4) T19999[i19999] = A[19999]");
}

}  // namespace
}  // namespace cinn_ir::test
