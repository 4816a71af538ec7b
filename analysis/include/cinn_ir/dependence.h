// Whether two accesses can touch one element. A syntactic test answers most questions, and isl the
// rest. What neither can decide counts as a conflict.
#pragma once

#include <cinn_ir/accesses.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace cinn_ir {

/// Which pairs of iterations to look at. Loops are given by depth, and are around both accesses.
struct IterationPairs {
  std::size_t same = 0;  ///< This many outer loops are at the same iteration.
  /// If not empty: `a` comes first when these loops are nested in this order.
  std::vector<std::size_t> a_first = {};
  /// If not empty: `b` comes first when these are.
  std::vector<std::size_t> b_first = {};
  /// If set: loop `first` of `a` and loop `second` of `b`, shared or not, have different values.
  std::optional<std::pair<std::size_t, std::size_t>> differ = {};
};

/// The depths from `begin` up to but not including `end`.
std::vector<std::size_t> Depths(std::size_t begin, std::size_t end);

struct Conflict {
  /// False if the analysis could only not rule it out. Then the rest is empty.
  bool is_certain = false;
  std::vector<std::int64_t> a_iteration = {};
  std::vector<std::int64_t> b_iteration = {};
  std::vector<std::int64_t> element = {};
};

/// A pair of iterations in which `a` and `b` touch one element, and at least one writes it.
/// `known` holds facts about the variables that no loop defines.
std::optional<Conflict> FindConflict(const Access& a, const Access& b, const IterationPairs& pairs,
                                     const Simplifier& known = {});

}  // namespace cinn_ir
