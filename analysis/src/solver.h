// Questions about integer points, put to isl.
#pragma once

#include <cinn_ir/accesses.h>

#include <cstdint>
#include <vector>

namespace cinn_ir::detail {

/// The points at which every condition holds, whatever the values of `hidden`.
struct Formula {
  std::vector<Expr> conditions;
  std::vector<Var> hidden = {};

  void AddBounds(const LoopRange& loop);
};

struct Solution {
  enum class Answer : std::uint8_t { kNone, kFound, kUnknown };
  Answer answer;
  std::vector<std::int64_t> values = {};  ///< Of `wanted`, at the least point if there is one.
};

/// Looks for a point in `inside` that is in none of `outside`. What is not affine is taken to have
/// any value, so kNone is always true; a point that rests on such a value is kUnknown.
Solution Solve(const Formula& inside, const std::vector<Formula>& outside,
               const std::vector<Expr>& wanted, const Simplifier& known);

}  // namespace cinn_ir::detail
