#include <gmock/gmock.h>

#include "support/tool.h"

namespace cinn_ir::test {
namespace {

using ::testing::HasSubstr;

TEST(ScheduleCommand, SchedulesAndRuns) {
  const TempFolder folder;
  folder.Write("f.ir",
               "function f (out B: int32[3], n: int32) {\n"
               "  B[0] = 1\n"
               "  for (i, 1, n) { B[i] = B[i - 1] * 2 }\n"
               "}\n");
  EXPECT_EQ(
      RunIn(folder, "echo split B:1 0 -1,2 | cinn-ir schedule f.ir - | cinn-ir run - --set n=3")
          .out,
      "B = [1, 2, 4]\n");
  const Outcome fault = RunIn(folder, "cinn-ir run f.ir --set n=4");
  EXPECT_EQ(fault.code, 1);
  EXPECT_THAT(fault.err, HasSubstr("f.ir:3:19: out-of-range access B[3]"));
  const Outcome refused = RunIn(folder, "echo parallel B:1 0 >steps; cinn-ir schedule f.ir steps");
  EXPECT_EQ(refused.code, 1);
  EXPECT_THAT(refused.err, HasSubstr("steps:1: cannot run loop i in parallel"));
  EXPECT_EQ(RunIn(folder, "echo twist B | cinn-ir schedule f.ir -").code, 2);
}

}  // namespace
}  // namespace cinn_ir::test
