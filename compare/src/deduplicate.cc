#include <cinn_ir/deduplicate.h>
#include <cinn_ir/parallel.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <map>

namespace cinn_ir::detail {

Groups Deduplicate(std::size_t count, FunctionRef<const Node&(std::size_t)> at,
                   const CompareOptions& options, unsigned threads) {
  constexpr std::size_t kRuns = 256;
  const std::size_t grain = std::clamp<std::size_t>(count / kRuns, 1, 256);
  std::vector<std::uint64_t> hashes(count);
  ParallelFor(count, [&](std::size_t i) { hashes[i] = IrHash(at(i), options); }, grain, threads);

  std::vector<std::size_t> first(count);
  boost::unordered_flat_map<std::uint64_t, std::size_t> first_with_hash(count);
  for (std::size_t i = 0; i < count; ++i)
    first[i] = first_with_hash.try_emplace(hashes[i], i).first->second;

  // A hash never proves equality.
  std::vector<char> confirmed(count);
  ParallelFor(
      count,
      [&](std::size_t i) {
        confirmed[i] = static_cast<char>(first[i] == i || IrEqual(at(first[i]), at(i), options));
      },
      grain, threads);

  Groups groups;
  groups.group_of.resize(count);
  std::map<std::uint64_t, std::vector<std::size_t>> collisions;
  for (std::size_t i = 0; i < count; ++i) {
    if (confirmed[i] == 0) {
      std::vector<std::size_t>& others = collisions[hashes[i]];
      const auto equal = std::find_if(others.begin(), others.end(), [&](std::size_t other) {
        return IrEqual(at(other), at(i), options);
      });
      first[i] = equal != others.end() ? *equal : others.emplace_back(i);
    }
    groups.group_of[i] = first[i] == i ? groups.first_of.size() : groups.group_of[first[i]];
    if (first[i] == i) groups.first_of.push_back(i);
  }
  return groups;
}

}  // namespace cinn_ir::detail
