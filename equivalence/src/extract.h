#pragma once

#include "deadline.h"
#include "signature.h"

namespace cinn_ir::proving {

/// What to make of a Let or a cast of indices that is not seen at once to fit its type.
enum class Wrapping : std::uint8_t {
  kRuledOut,  ///< It stays simple, and that it fits becomes a requirement.
  kModelled,
};

/// Throws Undecided at what the model cannot express, and says what that is.
BothSides<Model> Extract(const BothSides<LoweredFunc>& funcs, const Signature& signature,
                         Wrapping wrapping, const Deadline& deadline, Assumptions& assumptions);

/// How the user can declare `array`.
std::string HintToDeclare(const Array& array);

}  // namespace cinn_ir::proving
