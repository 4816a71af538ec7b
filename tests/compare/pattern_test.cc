// Suffix patterns that Boost.Regex does not bound by itself.
#include <cinn_ir/builder.h>
#include <cinn_ir/ir_equal.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <iostream>

namespace cinn_ir::test {
namespace {

bool ShareAStem(const std::string& a, const std::string& b, const std::string& pattern) {
  return IrEqual(Bind(Var(a), 1), Bind(Var(b), 1),
                 {.names = Names::kIgnoreSuffix, .suffix_pattern = pattern});
}

TEST(SuffixPattern, TheStepsOfAllItsMatchesCountTogether) {
  EXPECT_TRUE(ShareAStem(std::string(50, 'a'), "a", "a*a*b|a"));
  EXPECT_THAT([] { ShareAStem(std::string(3000, 'a'), "a", "a*a*b|a"); },
              testing::ThrowsMessage<PatternError>(testing::HasSubstr("takes too many steps")));
}

TEST(SuffixPattern, ALongOneGetsNoMoreSteps) {
  const std::string padded = "(a*)*b(?#" + std::string(100'000, 'x') + ')';
  EXPECT_THROW(ShareAStem(std::string(60, 'a'), "a", padded), PatternError);
}

TEST(SuffixPattern, ALongNameIsNoFault) {
  const std::string stem(200'000, 'a');
  EXPECT_TRUE(ShareAStem(stem + "_1", stem + "_2", R"(_\d+$)"));
}

TEST(SuffixPatternDeathTest, WorksAfterThreadLocalValuesAreDestroyed) {
  const auto compare_at_exit = [] {
    const bool same = ShareAStem("a1", "a2", R"(\d)");
    std::atexit([] { std::cerr << ShareAStem("b1", "b2", R"(\d)"); });
    std::exit(same ? 0 : 1);
  };
  EXPECT_EXIT(compare_at_exit(), testing::ExitedWithCode(0), testing::StrEq("1"));
}

}  // namespace
}  // namespace cinn_ir::test
