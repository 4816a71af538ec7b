// Requests that are kept in files: CINN's, the known faults, and the manual's examples.
#include <cinn_ir/gtest.h>
#include <cinn_ir/parser.h>
#include <cinn_ir/traverse.h>

#include "schedule/results.h"
#include "support/files.h"

namespace cinn_ir::test {
namespace {

/// The loops with their kinds and bounds, and the blocks in them.
std::string Outline(const Node& node) {
  std::string inner;
  ForEachChild(
      node, [&](const Node& child, Role) { inner += IsExpr(child.kind()) ? "" : Outline(child); });
  if (const auto* block = node.As<ScheduleBlock>()) return block->name.str() + " " + inner;
  const auto* loop = node.As<For>();
  if (loop == nullptr) return inner;
  return std::to_string(static_cast<int>(loop->kind)) + ":" + PrintBrief(loop->end) + "{" + inner +
         "}";
}

TEST(CinnCases, ReasonableRequestsAreMetAndCarelessOnesAreNeverWrong) {
  if (!CasesFolder()) GTEST_SKIP() << "CINN_IR_CASES is not set";
  for (const auto& entry : std::filesystem::directory_iterator(*CasesFolder() / "cinn")) {
    SCOPED_TRACE(entry.path().filename());
    const auto read = [&](const char* name) { return ReadFile(entry.path() / name); };
    const LoweredFunc before = ParseFunc(read("before.ir"));
    const auto [after, refusal] = Try(before, read("steps.txt"));
    if (after.defined()) {
      EXPECT_EQ(Discrepancy(before, after), "");
    }
    if (!read("expected.txt").contains("reasonable")) continue;
    const auto [dump, dump_refusal] = Try(Parse(read("before.dump.ir")), read("steps.txt"));
    EXPECT_EQ(refusal + dump_refusal, "");
    if (!after.defined() || !dump.defined()) continue;
    EXPECT_EQ(Outline(dump), Outline(after));
    if (!read("expected.txt").contains("cinn: same")) continue;
    EXPECT_EQ(Outline(after), Outline(Parse(read("after.ir"))));
  }
}

TEST(Faults, NoneIsRepeated) {
  const struct {
    std::string name;
    std::string steps;
    bool is_accepted;
  } cases[] = {{"accumulator-not-renamed", "reverse_compute_inline B", false},
               {"cache-without-init", "cache_write B:1 0 local", true},
               {"copy-back-past-tail", "cache_write B 0 local", true},
               {"copy-back-under-guard", "cache_write B 0 local", true},
               {"dependent-bound", "reorder B 1,0", false},
               {"inlined-output", "reverse_compute_inline C", false},
               {"int64-extents", "split B 0 -1,4", true},
               {"negative-term", "rfactor B:1 0 0", true},
               {"nested-guards", "simple_compute_at B C 0", true},
               {"overwrite-is-no-reduction", "rfactor B:1 0 0", false},
               {"recomputation", "compute_at T B 0", true},
               {"repeated-sum", "rfactor B:1 2 1", true},
               {"stale-guard", "rfactor B:1 0 0", true},
               {"unknown-dependence", "reorder B:1 1,0", false}};
  for (const auto& [name, steps, is_accepted] : cases) {
    SCOPED_TRACE(name);
    const auto before = Downcast<LoweredFunc>(Fault("schedule." + name, "before"));
    const auto [after, refusal] = Try(before, steps);
    EXPECT_EQ(after.defined(), is_accepted) << refusal;
    if (!after.defined()) continue;
    EXPECT_EQ(Discrepancy(before, after), "");
    if (name != "int64-extents") continue;
    EXPECT_IR_EQ(after, Fault("schedule." + name, "right"), {.names = Names::kAlpha});
  }
}

TEST(Docs, EachBeforeGivesItsAfter) {
  const std::string page = ReadFile(InProject("docs/schedule.md"));
  std::string before;
  std::string steps;
  int examples = 0;
  for (std::size_t at = page.find("```"); at != std::string::npos; at = page.find("```", at + 3)) {
    const std::size_t begin = page.find('\n', at) + 1;
    const std::string kind = page.substr(at + 3, begin - at - 4);
    at = page.find("```", begin);
    const std::string text = page.substr(begin, at - begin);
    if (kind == "ir before") before = text;
    if (kind == "text steps") steps = text;
    if (kind != "ir after") continue;
    const auto [after, refusal] = Try(Parse(before), steps);
    ASSERT_EQ(refusal, "");
    EXPECT_IR_EQ(after, text);
    EXPECT_EQ(Discrepancy(ParseFunc(before), after), "");
    ++examples;
  }
  EXPECT_GE(examples, 20);
}

}  // namespace
}  // namespace cinn_ir::test
