// The faults that a program may have, for every size at once.
#pragma once

#include <cinn_ir/function_ref.h>

#include "flow.h"
#include "suspect.h"

namespace cinn_ir::proving {

/// Calls `report` with each possible fault and its instances, which are not empty. For a race they
/// are pairs, and for an overflow in a product of sizes there is no handle. The suspect has no
/// sizes or iterations yet.
void FindHazards(Dataflow& flow, FunctionRef<void(const Suspect&, const Set&)> report);

/// Where a shape is not declared, `after` must stay within what `before` touches. Throws Undecided,
/// with the declaration to add, if it does not.
void RequireWithinKnownExtents(Instances& before, Instances& after, const Set& sizes,
                               Assumptions& assumptions);

}  // namespace cinn_ir::proving
