// A long expression mostly leans left, as `a + b + c + ...` does. A walk that recursed at each
// operator would spend its time on fresh stack and on mispredicted returns.
#pragma once

#include <cinn_ir/expr.h>

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <utility>

namespace cinn_ir::detail {

/// Whether `expr` is an operator of at least that weight to which only one parent leads.
inline bool IsLink(const Expr& expr, std::uint32_t least_weight = kHeavy) {
  return IsBinary(expr.kind()) && expr.header()->weight >= least_weight && !expr.header()->shared();
}

/// Takes the operator `top` and the links to its left in a loop. `first(operand)` is the
/// walk itself, and `next(result, link)` takes in one operator and its right operand.
template <class First, class Next>
[[gnu::noinline]] auto FoldChain(const Expr& top, const First& first, const Next& next,
                                 std::uint32_t least_weight = kHeavy) {
  // It keeps the top of each run of links, and lists one run at a time: a list of all would be
  // fresh memory too.
  constexpr std::size_t kRun = 32;
  const auto left_of = [](const Expr* link) { return &link->header()->Payload<BinaryOp>().a; };
  boost::container::small_vector<const Expr*, 4> runs;
  const Expr* end = &top;
  for (std::size_t count = 0; count == 0 || IsLink(*end, least_weight); ++count) {
    if (count % kRun == 0) runs.push_back(end);
    end = left_of(end);
  }
  auto result = first(*end);
  for (; !runs.empty(); runs.pop_back()) {
    const Expr* links[kRun];
    std::size_t count = 0;
    for (const Expr* at = runs.back(); at != end; at = left_of(at)) links[count++] = at;
    while (count > 0) result = next(std::move(result), *links[--count]);
    end = runs.back();
  }
  return result;
}

}  // namespace cinn_ir::detail
