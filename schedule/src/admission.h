// What the accesses do not show, and so must be looked for once, before any step.
#pragma once

#include <cinn_ir/func.h>

namespace cinn_ir::scheduling {

/// Throws ScheduleError if a declaration reads memory, or if a scalar that is assigned to decides
/// what runs or which element is touched. Returns whether a step may leave `func` ill-formed: steps
/// count in signed integers, and do not edit the set-up or the clean-up.
bool Admit(const LoweredFunc& func);

}  // namespace cinn_ir::scheduling
