// A step moves expressions, and must not move one to where it faults.
#pragma once

#include <cinn_ir/regions.h>

#include "legality.h"

namespace cinn_ir::scheduling {

/// The bounds, guards, axis values and stores' indices of `stmt`, which stands outside every loop,
/// divide by zero only in a run in which `before` does.
void RequireSafeDivisors(const Step& step, const Program& before, const Stmt& stmt);

/// The same for the extent of a new temporary, which is computed as the function starts.
void RequireSafeExtent(const Step& step, const Expr& extent);

/// `value` is about to replace what `is_replaced` picks in `user`. If it may wrap while `loops`
/// run, it must not land in an index, a bound or a guard.
void RequireStaysData(const Step& step, const Expr& value, const std::vector<LoopRange>& loops,
                      const Node& user, FunctionRef<bool(const Node&)> is_replaced);

/// The same, for an index, a bound or a guard that is sure to get it.
void RequireNoWrap(const Step& step, const Expr& value, const std::vector<LoopRange>& loops);

/// Whether `test` holds for an expression of `node` in which overflow is a fault.
bool AnyChecked(const Node& node, FunctionRef<bool(const Expr&, bool is_index)> test);

/// Whether the reduction that `access` belongs to can take its terms in any order. `X = X and t`
/// skips `t` once X is false, so another order evaluates other terms, which must not fault.
bool MayReassociate(const Step& step, const Access& access);
void RequireReassociable(const Step& step, const Access& write);

/// Steps subtract a loop's begin from its end and from its variable, which may overflow a type that
/// is narrow or unsigned.
void RequireWideCounter(const Step& step, const Var& var, const Expr& begin);
/// The same for the loops of `domain` from `depth` on.
void RequireWideCounters(const Step& step, const Domain& domain, std::size_t depth);

/// What bounds the element of `access` is about to be computed outside its guards and its loops
/// from `depth` on, where it must not overflow either.
void RequireSafeHull(const Step& step, const Access& access, std::size_t depth);

/// Every element of a buffer whose shape is known.
Region WholeOf(const Step& step, const Buffer& buffer);

}  // namespace cinn_ir::scheduling
