// TVM's compiler adds barriers and cross-thread reductions, and has every thread run what stands
// outside the loop of its axis. A function that came from TVM with bound loops has the attribute
// `tvm.threads`.
#pragma once

#include <cinn_ir/ir_equivalent.h>

#include <optional>
#include <string>

#include "signature.h"

namespace cinn_ir::proving {

/// Why `result` may not hold for the code that TVM makes of the two functions.
std::optional<std::string> DoubtAboutTvmThreads(const Equivalence& result,
                                                const BothSides<LoweredFunc>& funcs);

}  // namespace cinn_ir::proving
