// The places where isl needs care: its numbers, its errors and its contexts.
#include <cinn_ir/builder.h>
#include <cinn_ir/dependence.h>
#include <cinn_ir/parser.h>
#include <cinn_ir/relation.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <iostream>

namespace cinn_ir {
namespace {

using std::chrono::steady_clock;
using testing::ElementsAre;

// NOLINTBEGIN(bugprone-throwing-static-initialization)
const Var kX("x", kInt64);
const Var kY("y", kInt64);
const Var kZ("z", kInt64);
// NOLINTEND(bugprone-throwing-static-initialization)

Expr Wide(std::int64_t value) { return Expr::Int(kInt64, value); }
Expr AtMost(const Expr& a, const Expr& b) { return Make(LE{a, b}); }
steady_clock::time_point InAnHour() { return steady_clock::now() + std::chrono::hours(1); }

/// Between two iterations of the outermost loop, on the function's one store.
std::optional<Conflict> SelfConflict(const std::string& body) {
  const LoweredFunc func = ParseFunc("function f (out B: int32[n], n: int64) {" + body + "}");
  const Access write = CollectAccesses(func->body).memory[0];
  return FindConflict(write, write, {.a_first = {0}});
}

TEST(Solver, AnElementPast64BitsIsNotGivenAsAnother) {
  const std::optional<Conflict> conflict =
      SelfConflict("for (k, 0, 4) for (i, 4ll, 5ll) B[i * 4611686018427387904ll] = k");
  ASSERT_TRUE(conflict);
  EXPECT_FALSE(conflict->is_certain);
}

TEST(Solver, AnEmptyPieceDoesNotHideTheLeastPoint) {
  Solver solver({}, InAnHour());
  const Solver::Names names = {kX, kY, kZ};
  // Once x is 0 this has no point, which no two of its constraints show.
  const Set later = solver.Where(
      names, {AtMost(Wide(3), kY), AtMost(Wide(3), kZ), AtMost(kY + kZ, kX), AtMost(kX, Wide(9))});
  const Set first = solver.Where(
      names, {AtMost(Wide(0), kX), AtMost(kX, Wide(1)), AtMost(Wide(5), kY), AtMost(Wide(7), kZ)});
  for (const Set& both : {later | first, first | later})
    EXPECT_THAT(solver.Sample(both).coordinates, ElementsAre(0, 5, 7));
}

TEST(Solver, AfterTheDeadlineNothingIsCalledEmpty) {
  Solver solver({}, steady_clock::now() + std::chrono::milliseconds(20));
  const auto ask_forever = [&] {
    const Set some = solver.Where({kX}, {AtMost(Wide(0), kX)});
    for (;;) ASSERT_FALSE((some & some).IsEmpty());
  };
  testing::internal::CaptureStderr();
  EXPECT_THROW(ask_forever(), Undecided);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST(SolverDeathTest, AnswersAfterThreadLocalValuesAreDestroyed) {
  const auto ask_at_exit = [] {
    std::atexit([] { std::cerr << SelfConflict("for (k, 0, 4) B[3] = k")->element.at(0); });
    std::exit(SelfConflict("for (k, 0, 4) B[2] = k") ? 0 : 1);
  };
  EXPECT_EXIT(ask_at_exit(), testing::ExitedWithCode(0), testing::StrEq("3"));
}

}  // namespace
}  // namespace cinn_ir
