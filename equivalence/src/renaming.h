#pragma once

#include "signature.h"

namespace cinn_ir::proving {

/// Whether the two differ only in names that mean nothing. In a dump, the name of a temporary gives
/// its scope, and unless it is both written and read it may say which parameter it views.
bool DifferOnlyInNames(const BothSides<LoweredFunc>& funcs);

}  // namespace cinn_ir::proving
