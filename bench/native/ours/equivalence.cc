// Proofs that a schedule kept the meaning of the function in the file `program`.
#include <cinn_ir/ir_equivalent.h>
#include <cinn_ir/parser.h>

#include <algorithm>
#include <chrono>
#include <iostream>

#include "common/harness.h"
#include "support/random_steps.h"

namespace cinn_ir::bench {
namespace {

/// Without the fallback, a small function gets no easier proof than a large one.
constexpr EquivalenceOptions kForAllSizes{.bounded_fallback = false};

LoweredFunc Workload() {
  return Downcast<LoweredFunc>(Parse(SourceText::Read(Setting("program")).text()));
}

// The steps are in the file `steps`.
void Proof(benchmark::State& state) {
  const LoweredFunc before = Workload();
  IRSchedule schedule(before);
  schedule.Replay(SourceText::Read(Setting("steps")));
  const LoweredFunc after = schedule.func();
  Time(state, [&] { return IrEquivalent(before, after, kForAllSizes).IsProved(); });
}
BENCHMARK(Proof);

// One proof for each of `count` schedules of 20 random steps. One that stays unknown counts too.
void RandomProofs(benchmark::State& state) {
  const LoweredFunc before = Workload();
  std::vector<double> seconds;
  double unknown = 0;
  for ([[maybe_unused]] auto iteration : state) {
    for (std::size_t seed = 0; seed < Number("count"); ++seed) {
      std::mt19937 random(seed);
      const LoweredFunc after = test::RandomSchedule(before, 20, random).func();
      const auto start = std::chrono::steady_clock::now();
      const Equivalence result = IrEquivalent(before, after, kForAllSizes);
      seconds.push_back(
          std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
      if (result.verdict == Verdict::kDifferent) Fail("a schedule was refuted: " + result.reason);
      if (result.IsProved()) continue;
      std::cerr << "seed " << seed << " is unknown: " << result.reason << '\n';
      ++unknown;
    }
  }
  std::ranges::sort(seconds);
  state.counters["median"] = seconds[seconds.size() / 2];
  state.counters["p99"] = seconds[(seconds.size() * 99 + 99) / 100 - 1];
  state.counters["unknown"] = unknown;
}
BENCHMARK(RandomProofs)->Iterations(1)->Repetitions(1);

}  // namespace
}  // namespace cinn_ir::bench
