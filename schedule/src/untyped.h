#pragma once

#include <cinn_ir/func.h>

namespace cinn_ir::scheduling {

/// Steps reason about comparisons by the laws of the integers. Throws ScheduleError where a dump
/// leaves open whether those hold, as in `s == s`, and they could decide something.
void RequireIntegerComparisons(const LoweredFunc& func);

}  // namespace cinn_ir::scheduling
