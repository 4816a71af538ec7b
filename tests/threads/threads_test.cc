// Threads build, compare and free each other's nodes. `scripts/test tsan` runs this under
// ThreadSanitizer.
#include <cinn_ir/builder.h>
#include <cinn_ir/deduplicate.h>
#include <cinn_ir/parallel.h>
#include <cinn_ir/parser.h>
#include <cinn_ir/printer.h>
#include <gtest/gtest.h>

#include <array>
#include <mutex>

#include "support/random_program.h"

namespace cinn_ir::test {
namespace {

constexpr unsigned kThreads = 4;

TEST(Threads, TradeRandomPrograms) {
  std::mutex mutex;
  std::array<Node, 16> shelf;
  const auto trade = [&](std::size_t round) {
    std::mt19937_64 random(round);
    const std::size_t seed = random() % shelf.size();
    const Node mine = round % 4 == 0 ? Parse(Print(RandomProgram(seed))) : RandomProgram(seed);
    Node theirs = mine;
    {
      const std::lock_guard lock(mutex);
      std::swap(shelf[seed], theirs);
    }
    if (!theirs.defined()) return;
    CompareOptions options = RandomOptions(random);
    options.match_sharing = false;
    EXPECT_FALSE(FirstMismatch(mine, theirs, options));
    EXPECT_EQ(IrHash(mine, options), IrHash(theirs, options));
    EXPECT_FALSE(IrEqual(mine, Var("nothing like it"), options));
  };
  ParallelFor(4'000, trade, 1, kThreads);
}

TEST(Threads, RaceToCreateAndFreeTheSameNames) {
  // Use up the names that are never freed.
  for (int i = 0; i < 140'000; ++i) ASSERT_FALSE(Name("filler" + std::to_string(i)).empty());
  const auto loop = [](std::size_t number) {
    const Var i("short_lived_" + std::to_string(number % 3));
    return Loop(i, 0, 4, Assign(Tensor("T" + std::to_string(number % 2), kInt32, {100'000})(i), i));
  };
  const CompareOptions suffix = {.names = Names::kIgnoreSuffix};
  ParallelFor(
      40'000,
      [&](std::size_t round) {
        EXPECT_EQ(IrEqual(loop(round), loop(round / 2), suffix), round % 2 == round / 2 % 2);
      },
      16, kThreads);
}

TEST(Threads, Deduplicate) {
  std::vector<Node> programs(2'000);
  ParallelFor(
      programs.size(), [&](std::size_t i) { programs[i] = RandomProgram(i % 100); }, 1, kThreads);
  const CompareOptions suffix = {.names = Names::kIgnoreSuffix};
  const Groups groups = Deduplicate(programs, suffix, kThreads);
  EXPECT_LE(groups.first_of.size(), 100);
  EXPECT_EQ(groups.group_of, Deduplicate(programs, suffix, 1).group_of);
}

TEST(Threads, TheFirstErrorIsTheOneThrown) {
  const auto fail_late = [](std::size_t i) {
    if (i >= 500) throw Error(std::to_string(i));
  };
  try {
    ParallelFor(1'000, fail_late, 1, kThreads);
    FAIL();
  } catch (const Error& error) {
    EXPECT_STREQ(error.what(), "500");
  }
}

}  // namespace
}  // namespace cinn_ir::test
