// A step moves expressions, and must not move one to where it faults.
#pragma once

#include "legality.h"

namespace cinn_ir::scheduling {

/// The bounds and guards of `stmt`, which stands outside every loop, divide by zero only in a run
/// in which `before` does.
void RequireSafeDivisors(const Step& step, const Program& before, const Stmt& stmt);

/// The same for the extent of a new temporary, which is computed as the function starts.
void RequireSafeExtent(const Step& step, const Expr& extent);

/// `value` is about to replace what `is_replaced` picks in `user`. If it may wrap while `loops`
/// run, it must not land in an index, a bound or a guard.
void RequireStaysData(const Step& step, const Expr& value, const std::vector<LoopRange>& loops,
                      const Node& user, FunctionRef<bool(const Node&)> is_replaced);

/// The same, for an index, a bound or a guard that is sure to get it.
void RequireNoWrap(const Step& step, const Expr& value, const std::vector<LoopRange>& loops);

}  // namespace cinn_ir::scheduling
