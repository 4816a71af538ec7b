// The loops that fill a cache, or copy it back.
#pragma once

#include <cinn_ir/regions.h>

#include <vector>

#include "legality.h"

namespace cinn_ir::scheduling {

/// What `accesses` of `block` touch in one run of the statement at `level` around it.
struct Touched {
  const Site& block;
  std::size_t level;
  std::vector<const Access*> accesses;
};

/// A block `name` that copies their bounding box if all of it is among the touched elements, or in
/// `also_safe`, or if `any_is_safe`. Otherwise it follows their own loops and guards.
Stmt CopyOf(const Step& step, Touched touched, const Name& name, const Tensor& to,
            const Tensor& from, std::vector<Region> also_safe = {}, bool any_is_safe = false);

}  // namespace cinn_ir::scheduling
