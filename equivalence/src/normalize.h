// Chooses coordinates in which a statement's indices are simple, whatever its loops: it joins split
// loops, takes fused ones apart, and counts by the element that is written. isl is quick on the
// result, and may take minutes without it.
#pragma once

#include <cinn_ir/relation.h>

#include "model.h"

namespace cinn_ir::proving {

/// The same instances, one to one. `symbols` knows the symbols' ranges.
Nest Normalize(const Statement& statement, const Simplifier& symbols, Solver& solver);

/// Whether, in a result of Normalize, `var` is one index of the element that is written.
bool IsCellVar(const Node& var);

/// Which index it is.
std::size_t DimensionOf(const Var& cell_var);

/// What holds in every instance.
Simplifier KnownIn(const Nest& nest, Simplifier symbols);

}  // namespace cinn_ir::proving
