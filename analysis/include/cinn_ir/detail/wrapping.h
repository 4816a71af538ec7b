// Arithmetic on data wraps, and the same arithmetic in an index, a bound or a guard is a fault.
#pragma once

#include <cinn_ir/accesses.h>

#include <vector>

namespace cinn_ir::detail {

/// Whether a step of `expr` may leave its integer type while `loops` run. What is read from memory
/// takes any value. Other variables are taken to be sizes, whose sums and products fit.
bool MayWrap(const Expr& expr, const std::vector<LoopRange>& loops);

}  // namespace cinn_ir::detail
