// One schedule step, `step`, on the program in the file `program`.
#include <cinn_ir/ir_schedule.h>
#include <cinn_ir/parser.h>

#include "common/harness.h"

namespace cinn_ir::bench {
namespace {

/// `finish` is what is done with the result, and says whether there is one.
template <class Finish>
void TimeStep(benchmark::State& state, Finish finish) {
  const IRSchedule start(Parse(SourceText::Read(Setting("program")).text()));
  const SourceText step("step", Setting("step"));
  Time(state, [&] {
    IRSchedule schedule = start;
    schedule.Replay(step);
    return finish(schedule);
  });
}

void ScheduleStep(benchmark::State& state) {
  TimeStep(state, [](const IRSchedule&) { return true; });  // A refusal throws.
}
BENCHMARK(ScheduleStep);

// TVM's function is up to date after each step, so against it ours is built too.
void ScheduleStepAndFunction(benchmark::State& state) {
  TimeStep(state, [](const IRSchedule& schedule) { return schedule.func().defined(); });
}
BENCHMARK(ScheduleStepAndFunction);

}  // namespace
}  // namespace cinn_ir::bench
