// Random steps never change a result. CINN_IR_TRACES sets how many traces run, and
// CINN_IR_FIRST_TRACE the seed of the first.
#include <cinn_ir/gtest.h>
#include <cinn_ir/ir_schedule.h>
#include <cinn_ir/parser.h>
#include <cinn_ir/printer.h>
#include <cinn_ir/visitor.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <random>
#include <set>
#include <sstream>

#include "schedule/results.h"
#include "support/effort.h"
#include "support/files.h"
#include "support/random_steps.h"
#include "support/tangled_program.h"

namespace cinn_ir::test {
namespace {

/// Each block of `func` lists just the elements that its body reads and writes.
void ExpectTrueRegions(const LoweredFunc& func, const std::string& trace) {
  using Elements = std::set<std::string>;
  const auto element = [](const Buffer& buffer, const List<Expr>& indices) {
    std::string text = buffer->name.str() + "@" + buffer->scope.str();
    for (const Expr& index : indices) text += " " + Print(index);
    return text;
  };
  const auto listed = [&](const List<BufferRange>& regions) {
    Elements elements;
    for (const BufferRange& region : regions) {
      std::vector<Expr> indices;
      for (const Range& range : region.ranges) indices.push_back(range.index);
      elements.insert(element(region.buffer, indices));
    }
    return elements;
  };
  ForEachNode(func, [&](const Node& node) {
    const auto* block = node.As<ScheduleBlock>();
    if (block == nullptr) return;
    Elements reads;
    Elements writes;
    ForEachNode(block->body, [&](const Node& part) {
      if (const auto* load = part.As<Load>())
        reads.insert(element(load->tensor->buffer, load->indices));
      if (const auto* store = part.As<Store>())
        writes.insert(element(store->tensor->buffer, store->indices));
    });
    EXPECT_EQ(listed(block->reads), reads) << block->name.view() << " after\n" << trace;
    EXPECT_EQ(listed(block->writes), writes) << block->name.view() << " after\n" << trace;
  });
}

std::vector<LoweredFunc> AllWorkloads() {
  const Node all = Parse(ReadFile(InProject("tests/schedule/workloads.ir")) +
                         ReadFile(InProject("tests/schedule/unusual.ir")));
  return all.As<ModuleNode>()->functions.ToVector();
}

TEST(RandomTraces, KeepTheResult) {
  const std::vector<LoweredFunc> funcs = AllWorkloads();
  const int first = Setting("CINN_IR_FIRST_TRACE", 0);
  const int traces = Setting("CINN_IR_TRACES", 400);
  std::map<std::string, std::pair<int, int>> counts;
  for (int seed = first; seed < first + traces; ++seed) {
    std::mt19937 random(seed);
    const LoweredFunc& func = funcs[seed % funcs.size()];
    std::vector<IRSchedule> history = {IRSchedule(func)};
    for (std::size_t left = 1 + random() % 20; left > 0; --left) {
      IRSchedule schedule = history.back();
      const std::string step = RandomStep(schedule, random);
      auto& [accepted, tried] = counts[step.substr(0, step.find(' '))];
      ++tried;
      try {
        schedule.Replay(step);
        history.push_back(schedule);
        ++accepted;
      } catch (const ScheduleError&) {
        ASSERT_EQ(schedule.trace(), history.back().trace());
      }
    }
    if (!Discrepancy(func, history.back().func(), seed).empty()) {
      const IRSchedule& wrong = *std::find_if(
          history.begin(), history.end(),
          [&](const IRSchedule& each) { return !Discrepancy(func, each.func(), seed).empty(); });
      ADD_FAILURE() << "seed " << seed << ", " << func->name.view() << ": "
                    << Discrepancy(func, wrong.func(), seed) << '\n'
                    << wrong.trace();
    }
    if (func->name.view() == "regions")
      ExpectTrueRegions(history.back().func(), history.back().trace());
    if (seed % 16 != 0) continue;
    IRSchedule replayed(func);
    replayed.Replay(history.back().trace());
    EXPECT_IR_EQ(replayed.func(), history.back().func());
  }
  int all_accepted = 0;
  int all_tried = 0;
  for (const auto& [name, count] : counts) {
    EXPECT_GT(count.first, 0) << name;
    all_accepted += count.first;
    all_tried += count.second;
  }
  fmt::print("{} of {} steps accepted\n", all_accepted, all_tried);
  EXPECT_GT(all_accepted * 3, all_tried);
}

TEST(RandomSteps, KeepTheResultOfATangledFunction) {
  const int first = Setting("CINN_IR_FIRST_TRACE", 0);
  const int count = Setting("CINN_IR_TRACES", 400);
  std::map<std::string, int> accepted;
  for (int seed = first; seed < first + count; ++seed) {
    std::mt19937 random(seed);
    const LoweredFunc func = RunnableTangle(random);
    IRSchedule start(func);
    for (int tries = 0; tries < 40; ++tries) {
      IRSchedule schedule = start;
      const std::string step = RandomStep(schedule, random);
      try {
        schedule.Replay(step);
      } catch (const ScheduleError&) {
        continue;
      }
      ++accepted[step.substr(0, step.find(' '))];
      if (const std::string fault = Discrepancy(func, schedule.func()); !fault.empty()) {
        ADD_FAILURE() << "seed " << seed << ": " << step << ": " << fault << '\n' << start.func();
        break;
      }
      if (tries >= 20 && random() % 2 == 0) start = schedule;
    }
  }
  fmt::print("accepted: {}\n", accepted);
  EXPECT_GE(accepted.size(), 18);
}

TEST(RandomTraces, GiveOneFunctionHoweverOftenItIsAskedFor) {
  const std::vector<LoweredFunc> functions = AllWorkloads();
  for (std::size_t seed = 0; seed < 150; ++seed) {
    std::mt19937 random(seed);
    const LoweredFunc& func = functions[seed % functions.size()];
    const IRSchedule once = RandomSchedule(func, 10, random);
    IRSchedule often(func);
    std::istringstream trace(once.trace());
    for (std::string step; std::getline(trace, step); often.func()) often.Replay(step);
    ASSERT_EQ(Print(often.func()), Print(once.func())) << once.trace();
  }
}

}  // namespace
}  // namespace cinn_ir::test
