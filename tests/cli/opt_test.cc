#include <gmock/gmock.h>

#include "support/tool.h"

namespace cinn_ir::test {
namespace {

using testing::HasSubstr;

TEST(Opt, RunsThePassesInOrder) {
  const TempFolder folder;
  folder.Write("f.ir", "function f (out B: int32[2], n: int32) { B[0] = g(n * 1) + g(n) }");
  const Outcome outcome = RunIn(folder, "cinn-ir opt f.ir --passes simplify,cse --pure g");
  EXPECT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("cse0 = g(n)\n  B[0] = cse0 + cse0"));
  EXPECT_EQ(RunIn(folder, "cinn-ir opt f.ir --passes inline").code, 2);
  EXPECT_EQ(RunIn(folder, "cinn-ir opt f.ir").code, 2);
}

TEST(Opt, PrintsNothingOfAProgramThatFailsVerify) {
  const TempFolder folder;
  folder.Write("f.ir", "function f (out B: int32[2]) { B[0] = n }");
  const Outcome outcome = RunIn(folder, "cinn-ir opt f.ir --passes cse");
  EXPECT_EQ(outcome.code, 2);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, HasSubstr("is not defined here"));
}

}  // namespace
}  // namespace cinn_ir::test
