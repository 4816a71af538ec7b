// A block has as many threads as its longest loop on an axis. Those that a shorter loop leaves idle
// never reach a barrier in it.
#pragma once

#include <cinn_ir/stmt.h>

namespace cinn_ir {

/// A thread loop in `stmt` that holds a barrier, and is not plainly as long as all the other runs
/// of its axis in its launch. Empty if there is none.
Stmt FindShortBarrierLoop(const Node& stmt);

}  // namespace cinn_ir
