#include <cinn_ir/deduplicate.h>
#include <cinn_ir/parallel.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <numeric>

#include "binders.h"
#include "roots.h"
#include "stems.h"

namespace cinn_ir::detail {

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
    const auto confirm = [&](std::size_t i) {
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
