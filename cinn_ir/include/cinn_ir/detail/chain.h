// A long expression mostly leans left, as `a + b + c + ...` does. A walk that recursed at each
// operator would spend its time on fresh stack and on mispredicted returns.
#pragma once

#include <cinn_ir/expr.h>

#include <cstddef>
#include <utility>

namespace cinn_ir::detail {

/// Whether `expr` is an operator of at least that weight to which only one parent leads.
inline bool IsLink(const Expr& expr, std::uint32_t least_weight = kHeavy) {
  return IsBinary(expr.kind()) && expr.header()->weight >= least_weight && !expr.header()->shared();
}

/// Takes the operator `top` and a run of the links to its left at once. `first(operand)` is the
/// walk itself, and `next(result, link)` takes in one operator and its right operand.
template <class First, class Next>
[[gnu::noinline]] auto FoldChain(const Expr& top, const First& first, const Next& next,
                                 std::uint32_t least_weight = kHeavy) {
  constexpr std::size_t kRun = 32;
  const Expr* links[kRun];
  std::size_t count = 0;
  const Expr* at = &top;
  do {
    links[count++] = at;
    at = &at->header()->Payload<BinaryOp>().a;
  } while (count < kRun && IsLink(*at, least_weight));
  auto result = first(*at);
  while (count > 0) result = next(std::move(result), *links[--count]);
  return result;
}

}  // namespace cinn_ir::detail
