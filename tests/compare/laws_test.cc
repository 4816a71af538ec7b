// Seeded properties of equality, the hash and the diff, under random options.
#include <cinn_ir/gtest.h>
#include <cinn_ir/ir_diff.h>
#include <cinn_ir/ir_equal.h>
#include <cinn_ir/report.h>

#include <sstream>

#include "compare/no_new_rule.h"
#include "support/effort.h"
#include "support/random_program.h"
#include "support/reference.h"

namespace cinn_ir::test {
namespace {

struct Trial {
  explicit Trial(std::uint64_t number)
      : seed(number),
        random(number),
        options(RandomOptions(random)),
        a(RandomProgram(seed)),
        b(Another()) {}
  Node Another() { return RandomProgram(seed, RandomVariation(random)); }

  std::uint64_t seed;
  std::mt19937_64 random;
  CompareOptions options;
  Node a;
  Node b;
};

std::ostream& operator<<(std::ostream& out, const Trial& trial) {
  const CompareOptions& options = trial.options;
  return out << "seed " << trial.seed << ", names " << static_cast<int>(options.names) << ", free "
             << options.map_free_variables << ", annotations " << options.ignore_annotations
             << ", commutative " << options.commutative << ", sharing " << options.match_sharing
             << '\n'
             << trial.a << "\n--- and\n"
             << trial.b;
}

TEST(Laws, AgreeWithTheReference) {
  int decided = 0;
  int equal_pairs = 0;
  for (std::uint64_t seed = 0; decided < Scaled(100'000); ++seed) {
    ASSERT_LT(seed, Scaled(110'000));
    const Trial trial(seed);
    const bool equal = IrEqual(trial.a, trial.b, trial.options);
    ASSERT_EQ(equal, IrEqual(trial.b, trial.a, trial.options)) << trial;
    ASSERT_EQ(equal, IrHash(trial.a, trial.options) == IrHash(trial.b, trial.options)) << trial;
    // Unlike IrEqual, this gets no help from the cached hashes.
    ASSERT_EQ(equal, !FirstMismatch(trial.a, trial.b, trial.options)) << trial;
    if (const std::optional<bool> expected = ReferenceEqual(trial.a, trial.b, trial.options)) {
      ASSERT_EQ(equal, *expected) << trial;
      ++decided;
      equal_pairs += equal ? 1 : 0;
    }
  }
  EXPECT_GT(equal_pairs, Scaled(30'000));
  EXPECT_LT(equal_pairs, Scaled(70'000));
}

TEST(Laws, ReflexiveAndTransitive) {
  int chains = 0;
  for (std::uint64_t seed = 0; seed < Scaled(20'000); ++seed) {
    Trial trial(seed);
    ASSERT_FALSE(FirstMismatch(trial.a, trial.a, trial.options)) << trial;
    ASSERT_FALSE(FirstMismatch(trial.a, RandomProgram(seed), trial.options)) << trial;
    if (!IrEqual(trial.a, trial.b, trial.options)) continue;
    const Node c = trial.Another();
    ASSERT_EQ(IrEqual(trial.b, c, trial.options), IrEqual(trial.a, c, trial.options))
        << trial << "\n--- and\n"
        << c;
    ++chains;
  }
  EXPECT_GT(chains, Scaled(5'000));
}

TEST(Laws, ASubclassWithNoRuleChangesNothing) {
  for (std::uint64_t seed = 0; seed < Scaled(10'000); ++seed) {
    const Trial trial(seed);
    const std::optional<Mismatch> expected = FirstMismatch(trial.a, trial.b, trial.options);
    const std::optional<Mismatch> found = NoNewRule(trial.options).FirstMismatch(trial.a, trial.b);
    ASSERT_EQ(found.has_value(), expected.has_value()) << trial;
  }
}

TEST(Laws, TheDiffIsEmptyExactlyWhenEqualAndCanAlwaysBeShown) {
  for (std::uint64_t seed = 0; seed < Scaled(5'000); ++seed) {
    Trial trial(seed);
    if (seed % 10 == 0) trial.b = RandomProgram(seed + 1);
    const bool equal = IrEqual(trial.a, trial.b, trial.options);
    ASSERT_EQ(IrDiff(trial.a, trial.b, trial.options).empty(), equal) << trial;
    const Report report{.sections = {CompareSides({trial.a, "a"}, {trial.b, "b"}, trial.options)}};
    ASSERT_EQ(report.all_same(), equal) << trial;
    std::ostringstream out;
    WriteText(report, out);
    ASSERT_EQ(out.str().empty(), equal) << trial;
    WriteJson(report, out);
    WriteHtml(report, out);
  }
}

}  // namespace
}  // namespace cinn_ir::test
