// Whether two accesses can touch one element. A syntactic test answers most questions, and isl the
// rest. What neither can decide counts as a conflict.
#pragma once

#include <cinn_ir/accesses.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace cinn_ir {

using DepthList = PoolVector<std::size_t>;

/// Which pairs of iterations to look at. Loops are given by depth, and are around both accesses.
struct IterationPairs {
  std::size_t same = 0;  ///< This many outer loops are at the same iteration.
  /// If not empty: `a` comes first when these loops are nested in this order.
  DepthList a_first = {};
  /// If not empty: `b` comes first when these are.
  DepthList b_first = {};
  /// If set: loop `first` of `a` and loop `second` of `b`, shared or not, have different values.
  std::optional<std::pair<std::size_t, std::size_t>> differ = {};
};

/// The depths from `begin` up to but not including `end`.
DepthList Depths(std::size_t begin, std::size_t end);

struct Conflict {
  /// False if the analysis could only not rule it out. Then the rest is empty.
  bool is_certain = false;
  std::vector<std::int64_t> a_iteration = {};
  std::vector<std::int64_t> b_iteration = {};
  std::vector<std::int64_t> element = {};
};

/// Whether they may touch one buffer, and at least one writes it.
inline bool MayConflict(const Access& a, const Access& b) {
  return (a.is_write || b.is_write) && (!b.buffer.defined() || a.MayTouch(b.buffer));
}

/// Whether the loop at `depth`, which is around both, is an index of both on its own. That is the
/// usual reason why they touch one element only in one iteration of it.
inline bool IsIndexOfBoth(const Access& a, const Access& b, std::size_t depth) {
  if (!a.element || !b.element || a.element->size() != b.element->size()) return false;
  const Var& var = a.loops()[depth].var;
  for (std::size_t i = 0; i < a.element->size(); ++i) {
    if ((*a.element)[i].SameAs(var) && (*b.element)[i].SameAs(var)) return true;
  }
  return false;
}

/// A pair of iterations in which `a` and `b` touch one element, and at least one writes it.
/// `known` holds facts about the variables that no loop defines.
std::optional<Conflict> FindConflict(const Access& a, const Access& b, const IterationPairs& pairs,
                                     const Simplifier& known = {});

}  // namespace cinn_ir
