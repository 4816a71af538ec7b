#include <cinn_ir/deduplicate.h>
#include <cinn_ir/parallel.h>
#include <cinn_ir/traverse.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <numeric>

#include "binders.h"
#include "roots.h"
#include "stems.h"

namespace cinn_ir::detail {
namespace {

/// Asks the processor for the nodes `depth` levels below `node`, if the program is small.
void Prefetch(const Node& node, std::size_t depth) {
  if (depth == 0) {
    __builtin_prefetch(node.header());
    __builtin_prefetch(reinterpret_cast<const char*>(node.header()) + 64);
  } else if (node.defined() && !IsLeaf(node.kind()) && !IsEntity(node.kind()) &&
             !node.header()->heavy()) {
    ForEachChild(node, [&](const Node& child, Role /*role*/) { Prefetch(child, depth - 1); });
  }
}

}  // namespace

Groups Deduplicate(std::size_t count, FunctionRef<const Node&(std::size_t)> at,
                   const CompareOptions& options, unsigned threads) {
  const Stems valid(options);
  std::vector<std::size_t> first(count);
  std::vector<std::size_t> open(count);
  std::iota(open.begin(), open.end(), 0);
  // Each round compares the programs still open with the first that has the same key. The first
  // round's key is cached, so a program that has no look-alike is never walked at all.
  for (bool cached = true; !open.empty(); cached = false) {
    const std::size_t grain = std::clamp<std::size_t>(open.size() / 256, 1, 256);
    std::vector<std::uint64_t> keys(open.size());
    const auto find_key = [&](std::size_t i) {
      const Node& program = at(open[i]);
      keys[i] = cached && !IsPlain(options) ? Unwrapped(program).header()->blind_hash
                                            : IrHash(program, options);
    };
    ParallelFor(open.size(), find_key, grain, threads);
    boost::unordered_flat_map<std::uint64_t, std::size_t> first_with_key(open.size());
    for (std::size_t i = 0; i < open.size(); ++i)
      first[open[i]] = first_with_key.try_emplace(keys[i], open[i]).first->second;
    // `first` is about to change on other threads, so looking ahead needs a copy.
    std::vector<std::size_t> partner(open.size());
    for (std::size_t i = 0; i < open.size(); ++i) partner[i] = first[open[i]];
    const auto confirm = [&](std::size_t i) {
      // Small programs spend their time waiting for memory. Each level is asked for a turn later.
      constexpr std::size_t kLevels = 5;
      for (std::size_t depth = 0; depth < kLevels; ++depth) {
        const std::size_t next = i + 2 * (kLevels - depth);
        if (next >= open.size() || partner[next] == open[next]) continue;
        Prefetch(at(partner[next]), depth);
        Prefetch(at(open[next]), depth);
      }
      std::size_t& earlier = first[open[i]];
      if (earlier != open[i] && !IrEqual(at(earlier), at(open[i]), options)) earlier = count;
    };
    ParallelFor(open.size(), confirm, grain, threads);
    std::erase_if(open, [&](std::size_t program) { return first[program] != count; });
  }

  Groups groups;
  groups.group_of.resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    groups.group_of[i] = first[i] == i ? groups.first_of.size() : groups.group_of[first[i]];
    if (first[i] == i) groups.first_of.push_back(i);
  }
  return groups;
}

}  // namespace cinn_ir::detail
