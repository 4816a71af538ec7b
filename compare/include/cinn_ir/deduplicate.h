#pragma once

#include <cinn_ir/function_ref.h>
#include <cinn_ir/ir_equal.h>

#include <cstddef>
#include <vector>

namespace cinn_ir {

/// For standard and Boost containers: `std::unordered_set<LoweredFunc, IrHasher, IrEqualTo>`. Give
/// both the same options.
struct IrHasher {
  CompareOptions options = {};
  std::size_t operator()(const Node& node) const { return IrHash(node, options); }
};

struct IrEqualTo {
  CompareOptions options = {};
  bool operator()(const Node& a, const Node& b) const { return IrEqual(a, b, options); }
};

/// Programs grouped by IrEqual.
struct Groups {
  /// For each program, the number of its group. Groups are numbered in order of first appearance.
  std::vector<std::size_t> group_of;
  /// For each group, the index of its first program.
  std::vector<std::size_t> first_of;
};

namespace detail {
Groups Deduplicate(std::size_t count, FunctionRef<const Node&(std::size_t)> at,
                   const CompareOptions& options, unsigned threads);
}

/// Groups any indexable sequence of handles. The result does not depend on `threads`; 0 means one
/// for each core.
template <class Programs>
Groups Deduplicate(const Programs& programs, const CompareOptions& options = {},
                   unsigned threads = 0) {
  return detail::Deduplicate(
      programs.size(), [&](std::size_t i) -> const Node& { return programs[i]; }, options, threads);
}

}  // namespace cinn_ir
