// The word for each value of the comparer's enums, in reports, flags and Python.
#pragma once

#include <cinn_ir/enum_names.h>
#include <cinn_ir/ir_diff.h>

namespace cinn_ir {

CINN_IR_ENUM_NAMES(Names, kAlpha, "exact", "suffix", "alpha")
CINN_IR_ENUM_NAMES(Difference::Kind, kRemoved, "changed", "inserted", "removed")

}  // namespace cinn_ir
