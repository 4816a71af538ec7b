#pragma once

#include "deadline.h"
#include "signature.h"

namespace cinn_ir::proving {

/// Throws Undecided at what the model cannot express, and says what that is.
BothSides<Model> Extract(const BothSides<LoweredFunc>& funcs, const Signature& signature,
                         const Deadline& deadline, Assumptions& assumptions);

/// How the user can declare `array`.
std::string HintToDeclare(const Array& array);

}  // namespace cinn_ir::proving
