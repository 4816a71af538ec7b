// The strings that stand in Python for the enums that the text form has no words for.
#pragma once

#include <cinn_ir/compare_words.h>
#include <cinn_ir/interpreter.h>

namespace cinn_ir {

CINN_IR_ENUM_NAMES(RunFault, kCannotRun, "out_of_range", "unwritten_read", "overflow",
                   "division_by_zero", "race", "divergent_barrier", "cannot_run")

}  // namespace cinn_ir
