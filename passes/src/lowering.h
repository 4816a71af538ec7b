// The steps of Lower. Each leaves as it is what it cannot rewrite safely.
#pragma once

#include "facts.h"

namespace cinn_ir::passes {

/// Turns each Reduce in the operands of `stmt` into an init and a loop nest of updates.
std::vector<Stmt> ExpandReductions(const Stmt& stmt, Survey& survey);

/// The variables and buffers that are defined again while a definition of their name is in scope.
NodeSet ShadowedNames(const Node& unit);

/// Moves each temporary into the innermost loop that carries none of its values, and cuts it to
/// the box that one iteration uses. `func` has no ScheduleBlocks.
LoweredFunc ShrinkTemporaries(const LoweredFunc& func);

/// A vectorized loop as vector statements and a serial tail, or else as a serial loop.
Stmt Vectorize(const For& loop, const NodeSet& shadowed, const Survey& survey);

}  // namespace cinn_ir::passes
