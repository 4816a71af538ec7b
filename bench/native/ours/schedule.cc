// Schedule steps, `step`, on the program in the file `program`.
#include <cinn_ir/attr_value.h>
#include <cinn_ir/detail/dispatch.h>
#include <cinn_ir/ir_schedule.h>
#include <cinn_ir/parser.h>
#include <cinn_ir/visitor.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <set>
#include <sstream>

#include "common/harness.h"

namespace cinn_ir::bench {
namespace {

using Primitive = std::function<void(IRSchedule&)>;

/// The call that a line of a trace stands for, with its loops already looked up.
Primitive Prepare(const IRSchedule& start, std::string line) {
  std::replace(line.begin(), line.end(), ',', ' ');
  std::istringstream stream(line);
  const std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
  const std::string& verb = words.at(0);
  const std::string& block = words.at(1);
  const std::string& last = words.back();
  const auto number = [&](std::size_t at) { return std::stoi(words.at(at)); };
  const auto loop = [&](std::size_t at = 2) { return start.GetLoop(block, number(at)); };
  const auto target = [&] { return start.GetLoop(words.at(2), number(3)); };
  const auto call = [](auto method, const auto&... arguments) -> Primitive {
    return [=](IRSchedule& schedule) { (schedule.*method)(arguments...); };
  };
  using S = IRSchedule;
  if (verb == "split") {
    return [at = loop(), by = S::Factors{number(3), number(4)}](S& s) { s.Split(at, by); };
  }
  if (verb == "fuse") return [both = S::Loops{loop(2), loop(3)}](S& s) { s.Fuse(both); };
  if (verb == "reorder") return [both = S::Loops{loop(2), loop(3)}](S& s) { s.Reorder(both); };
  if (verb == "add_unit_loop") return [at = loop()](S& s) { s.AddUnitLoop(at); };
  if (verb == "rfactor")
    return [=, at = loop(), axis = number(3)](S& s) { s.Rfactor(block, at, axis); };
  if (verb == "parallel") return call(&S::Parallel, loop());
  if (verb == "vectorize") return call(&S::Vectorize, loop(), number(3));
  if (verb == "unroll") return call(&S::Unroll, loop());
  if (verb == "bind") return call(&S::Bind, loop(), last);
  if (verb == "compute_at") return call(&S::ComputeAt, block, target(), false);
  if (verb == "reverse_compute_at") return call(&S::ReverseComputeAt, block, target(), false);
  if (verb == "compute_inline") return call(&S::ComputeInline, block);
  if (verb == "reverse_compute_inline") return call(&S::ReverseComputeInline, block);
  if (verb == "cache_read") return call(&S::CacheRead, block, number(2), last);
  if (verb == "cache_write") return call(&S::CacheWrite, block, number(2), last);
  if (verb == "set_buffer") return call(&S::SetBuffer, block, last, false);
  if (verb == "decompose_reduction") return call(&S::DecomposeReduction, block, loop());
  if (verb == "annotate") return call(&S::Annotate, block, words.at(2), Attr(number(4)));
  Fail("no call is known for " + verb);
}

Node ReadProgram() { return Parse(SourceText::Read(Setting("program")).text()); }

/// `finish` is what is done with the result, and says whether there is one.
template <class Finish>
void TimeStep(benchmark::State& state, Finish finish) {
  const IRSchedule start(ReadProgram());
  const Primitive step = Prepare(start, Setting("step"));
  IRSchedule called = start;
  step(called);
  if (called.trace() != Setting("step") + "\n") Fail("the call was " + called.trace());
  Time(state, [&] {
    IRSchedule schedule = start;
    step(schedule);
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

// The least that a step on immutable nodes can cost: making the nodes that are new in its result.
void ScheduleNewNodes(benchmark::State& state) {
  IRSchedule schedule(ReadProgram());
  std::set<std::uint64_t> old;  // By hash: a node that was needlessly built again is not new.
  const LoweredFunc before = schedule.func();
  ForEachNode(before, [&](const Node& node) { old.insert(node.header()->hash); });
  schedule.Replay(Setting("step"));
  std::vector<Node> made;
  ForEachNode(schedule.func(), [&](const Node& node) {
    if (!node.header()->Has(detail::Header::kInterned) && old.insert(node.header()->hash).second)
      made.push_back(node);
  });
  Time(state, [&] {
    return std::ranges::all_of(made, [](const Node& node) {
      return detail::DispatchExact(node.header(), [&](const auto& fields) {
        return Make(fields).header()->hash == node.header()->hash;
      });
    });
  });
}
BENCHMARK(ScheduleNewNodes);

// From the function to the function, so that nothing is kept from one run to the next.
void ScheduleTrace(benchmark::State& state) {
  const Node program = ReadProgram();
  const SourceText steps("steps", Setting("step"));
  Time(state, [&] {
    IRSchedule schedule(program);
    schedule.Replay(steps);
    return schedule.func().defined();
  });
}
BENCHMARK(ScheduleTrace);

}  // namespace
}  // namespace cinn_ir::bench
