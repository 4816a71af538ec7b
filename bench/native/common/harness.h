// A process runs one case, on the `key=value` settings of its command line. So a case may keep its
// inputs in statics, and inherits no heap from another.
#pragma once

#include <benchmark/benchmark.h>

#include <cstddef>
#include <cstdlib>
#include <functional>
#include <string>

namespace cinn_ir::bench {

const std::string& Setting(const std::string& key);
std::size_t Number(const std::string& key);

[[noreturn]] void Fail(const std::string& message);

/// Whether the setting `count` is given: the process runs under callgrind.
bool IsCounted();
/// Callgrind is told to count only inside this function.
[[gnu::noinline]] bool CountedCall(const std::function<bool()>& call);

/// Times `call`, which returns whether it got the right answer.
template <class Call>
void Time(benchmark::State& state, const Call& call) {
  // The first call fills the pools, as the first repetition of a timed case does.
  if (IsCounted()) std::_Exit(call() && CountedCall(call) ? EXIT_SUCCESS : EXIT_FAILURE);
  for ([[maybe_unused]] auto iteration : state) {
    if (!call()) Fail("a timed call gave the wrong answer");
    benchmark::ClobberMemory();
  }
}

std::size_t ResidentBytes();

/// Reports, as the counter `bytes`, how much the process grows to hold what `build` returns.
template <class Build>
void Weigh(benchmark::State& state, Build build) {
  for ([[maybe_unused]] auto iteration : state) {
    const std::size_t before = ResidentBytes();
    const auto built = build();
    state.counters["bytes"] = static_cast<double>(ResidentBytes() - before);
  }
}

}  // namespace cinn_ir::bench
