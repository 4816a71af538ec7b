// Seeded schedule steps, of which about half can be carried out.
#pragma once

#include <cinn_ir/ir_schedule.h>
#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <string>
#include <vector>

namespace cinn_ir::test {

inline std::string RandomStep(const IRSchedule& schedule, std::mt19937& random) {
  const auto below = [&](std::size_t count) { return random() % std::max<std::size_t>(count, 1); };
  const auto any = [&](const std::vector<std::string>& words) {
    return words[below(words.size())];
  };
  const std::string block = any(schedule.GetAllBlocks());
  const std::size_t depth = schedule.GetLoops(block).size();
  const std::size_t loop = below(depth);
  const std::size_t pair = below(std::max<std::size_t>(depth, 1) - 1);
  const std::size_t small = below(3);
  const auto target = [&](const std::vector<BlockRef>& likely) {
    const std::string other =
        any(likely.empty() || below(8) == 0 ? schedule.GetAllBlocks() : likely);
    return fmt::format("{} {}", other, below(schedule.GetLoops(other).size()));
  };
  const std::string scope = any({"local", "shared", "global"});
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < depth; ++i)
    order.insert(order.begin() + static_cast<std::ptrdiff_t>(below(i + 1)), i);
  order.resize(std::min(depth, 2 + small));
  const std::string at = fmt::format("{} {}", block, loop);
  switch (below(22)) {
    case 0:
    case 1:
      return fmt::format("split {} {}", at, any({"-1,2", "-1,3", "2,-1", "-1,4", "2,-1,2"}));
    case 2:
      return fmt::format("fuse {} {},{}", block, pair, pair + 1);
    case 3:
    case 4:
      return fmt::format("reorder {} {}", block,
                         depth == 0 ? "0" : fmt::to_string(fmt::join(order, ",")));
    case 5:
    case 6:
      return fmt::format("compute_at {} {}{}", block, target(schedule.GetConsumers(block)),
                         small == 0 ? " keep_unit_loops" : "");
    case 7:
    case 8:
      return fmt::format("reverse_compute_at {} {}", block, target(schedule.GetProducers(block)));
    case 9:
      return fmt::format("simple_compute_at {} {}", block, target(schedule.GetConsumers(block)));
    case 10:
      return "compute_inline " + block;
    case 11:
      return "reverse_compute_inline " + block;
    case 12:
      return fmt::format("cache_read {} {} {}", block, small % 2, scope);
    case 13:
      return fmt::format("cache_write {} 0 {}", block, scope);
    case 14:
      return fmt::format("rfactor {} {} {}", block, std::max(loop, pair + 1), small % 2);
    case 15:
      return "decompose_reduction " + at;
    case 16:
      return any({"parallel ", "unroll ", "add_unit_loop "}) + at;
    case 17:
      return fmt::format("vectorize {} 2", at);
    case 18:
      return fmt::format("bind {} {}", at, any({"blockIdx.x", "threadIdx.x", "threadIdx.y"}));
    case 19:
      return fmt::format("set_buffer {} {}{}", block, scope, small == 0 ? " fixed" : "");
    case 20:
      return fmt::format("sync_threads {} {}", at, any({"before", "after"}));
    default:
      return fmt::format("tile {} {},{} 2,3", block, pair, pair + 1);
  }
}

/// Tries random steps until `count` were carried out, or ten times as many were refused.
inline IRSchedule RandomSchedule(const LoweredFunc& func, std::size_t count, std::mt19937& random) {
  IRSchedule schedule(func);
  for (std::size_t refusals = count * 10; count > 0 && refusals > 0;) {
    try {
      schedule.Replay(RandomStep(schedule, random));
      --count;
    } catch (const ScheduleError&) {
      --refusals;
    }
  }
  return schedule;
}

}  // namespace cinn_ir::test
