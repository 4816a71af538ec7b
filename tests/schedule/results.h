#pragma once

#include <cinn_ir/interpreter.h>
#include <cinn_ir/ir_schedule.h>

#include <string>
#include <utility>

namespace cinn_ir::test {

/// The result, or the refusal.
inline std::pair<LoweredFunc, std::string> Try(const Node& func, const std::string& steps) {
  IRSchedule schedule(func);
  try {
    schedule.Replay(steps);
  } catch (const ScheduleError& error) {
    return {{}, error.what()};
  }
  return {schedule.func(), ""};
}

/// How `after` fails to compute what `before` does; empty if it does not.
inline std::string Discrepancy(const LoweredFunc& before, const LoweredFunc& after,
                               std::uint64_t seed = 1) {
  const Arguments inputs = SeededArguments(before, seed);
  const Arguments expected = Interpret(before, inputs);
  try {
    for (const auto& [name, data] : Interpret(after, inputs)) {
      if (data.ToDoubles() != expected.at(name).ToDoubles()) return name + " differs";
    }
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

}  // namespace cinn_ir::test
