// For `seconds`, builds and schedules functions with ever new names, while other threads compare
// and free them. The counters are the most memory held in the second tenth and in the last.
#include <cinn_ir/cinn_ir.h>

#include <array>
#include <chrono>
#include <future>

#include "common/harness.h"
#include "support/random_steps.h"

namespace cinn_ir::bench {
namespace {

using Histories = std::vector<std::pair<LoweredFunc, IRSchedule>>;

LoweredFunc FreshlyNamed(std::uint64_t number) {
  const auto name = [&](const char* stem) { return stem + std::to_string(number) + "_1"; };
  // Small, since one large unrolled loop would set the peak and hide a leak below it.
  const int rows = 3 + static_cast<int>(number % 13);
  const Tensor a(name("A"), kFloat32, {rows, 9});
  const Tensor b(name("B"), kFloat32, {rows, 9});
  const Tensor c(name("C"), kFloat32, {rows});
  const Var i(name("i"));
  const Var j(name("j"));
  return Function(
      name("f"), {In(a), Out(b), Out(c)},
      {Loop(i, 0, rows, Loop(j, 0, 9, Assign(b(i, j), a(i, j) * static_cast<float>(number)))),
       Loop(i, 0, rows, {Assign(c(i), 0.0f), Loop(j, 0, 9, Assign(c(i), c(i) + b(i, j)))})});
}

void UseAndFree(Histories histories) {
  for (const auto& [before, schedule] : histories) {
    const LoweredFunc after = schedule.func();
    const CompareOptions suffix = {.names = Names::kIgnoreSuffix};
    if (IrHash(Parse(Print(after)), suffix) != IrHash(after, suffix)) Fail("a wrong hash");
    if (IrDiff(before, after).empty() != IrEqual(before, after)) Fail("a wrong diff");
  }
  const auto& [before, schedule] = histories.back();
  const Node lowered = RunPasses(schedule.func(), {"lower", "cse"}).program;
  if (IrEquivalent(before, lowered, {std::chrono::milliseconds(50)}).verdict == Verdict::kDifferent)
    Fail("a changed meaning:\n" + Print(before) + '\n' + schedule.trace());
  histories.clear();
}

void Soak(benchmark::State& state) {
  constexpr std::size_t kBatch = 200;
  const std::chrono::duration<double> tenth(static_cast<double>(Number("seconds")) / 10);
  std::array<std::size_t, 10> peaks = {};
  std::uint64_t built = 0;
  for ([[maybe_unused]] auto iteration : state) {
    std::mt19937 random(1);
    std::future<void> other;
    for (std::size_t& peak : peaks) {
      const auto end = std::chrono::steady_clock::now() + tenth;
      while (std::chrono::steady_clock::now() < end) {
        Histories histories;
        while (histories.size() < kBatch) {
          const LoweredFunc func = FreshlyNamed(built++);
          histories.emplace_back(func, test::RandomSchedule(func, 4, random));
        }
        if (other.valid()) other.get();
        other = std::async(std::launch::async, UseAndFree, std::move(histories));
        peak = std::max(peak, ResidentBytes());
      }
    }
  }
  state.counters["early"] = static_cast<double>(peaks[1]);
  state.counters["late"] = static_cast<double>(peaks.back());
  state.counters["functions"] = static_cast<double>(built);
}
BENCHMARK(Soak)->Iterations(1)->Repetitions(1);

}  // namespace
}  // namespace cinn_ir::bench
