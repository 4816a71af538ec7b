// Functions of many statements, such as unrolling makes.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "equivalence/judged.h"
#include "support/effort.h"

namespace cinn_ir::test {
namespace {

TEST(ManyStores, EachIsMatchedWithItsOwn) {
  constexpr int kCount = Scaled(4'000);
  const std::string parameters =
      fmt::format("in A: float32[3, {0}], out B: float32[3, {0}]", kCount);
  const auto unrolled = [&](int wrong) {
    std::string text = "parallel for (r, 0, 3) {\n";
    for (int k = 0; k < kCount; ++k)
      text += fmt::format("B[r, {}] = A[r, {}] * 2.0f\n", k, k == wrong ? k + 1 : k);
    return text + "}";
  };
  const std::string rolled =
      fmt::format("for (r, 0, 3) for (k, 0, {}) B[r, k] = A[r, k] * 2.0f", kCount);
  const EquivalenceOptions patient = {std::chrono::minutes(2), false};
  EXPECT_EQ(Summary(Judged(parameters, rolled, unrolled(-1), patient)), kExact);
  EXPECT_EQ(Summary(Judged(parameters, unrolled(-1), unrolled(-1), patient)), kExact);
  EXPECT_THAT(Summary(Judged(parameters, unrolled(-1), unrolled(101), patient)),
              testing::StartsWith("different: B[0, 101]"));
}

/// Judged holds each verdict to the interpreter.
TEST(ManyStores, OverlapInAnyOrder) {
  int proved = 0;
  for (int seed = 0; seed < Setting("CINN_IR_PAIRS", Scaled(100)); ++seed) {
    std::mt19937 random(seed);
    std::vector<std::string> stores;
    while (stores.size() < 30) {
      const auto to = random() % 60;
      const auto from = random() % 60;
      const std::string forms[] = {
          fmt::format("B[{}] = B[{}] + A[{}]", to, from, to),
          fmt::format("B[r + {}] = A[{}]", to, from),
          fmt::format("for (i, 0, 3) B[i + {}] = A[r + {}] * A[i]", to, from)};
      stores.push_back(forms[random() % 3]);
    }
    const auto body = [&] {
      std::string text = "for (r, 0, 2) {\n";
      for (const std::string& store : stores) text += store + '\n';
      return text + "}";
    };
    const std::string before = body();
    const std::size_t first = random() % 25;
    std::swap(stores[first], stores[first + 1 + random() % 5]);
    const Equivalence result = Judged("in A: int32[64], inout B: int32[64]", before, body(),
                                      {std::chrono::minutes(2), seed % 2 == 0});
    EXPECT_NE(result.verdict, Verdict::kUnknown) << seed << ": " << result.reason;
    proved += result.IsProved() ? 1 : 0;
  }
  EXPECT_GT(proved, 0);
}

}  // namespace
}  // namespace cinn_ir::test
