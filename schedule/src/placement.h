// New loops around a stage.
#pragma once

#include <vector>

#include "band.h"
#include "stage.h"

namespace cinn_ir::scheduling {

/// The loops that run a stage over some values of its axes.
struct Placement {
  std::vector<For> loops[2];  ///< Over the axes in the store's indices, and then over the others.
  std::vector<Expr> guards[2];
  std::vector<Linear> values;
  Simplifier known;

  /// Appends the new loops and guards to `around`: all, or only those that are around an init.
  Domain Inside(Domain around, bool for_init = false) const {
    for (int part = 0; part < (for_init ? 1 : 2); ++part) {
      for (const For& loop : loops[part]) around.loops.push_back(RangeOf(loop));
      around.guards.insert(around.guards.end(), guards[part].begin(), guards[part].end());
    }
    return around;
  }
};

/// Turns a hull of elements into one of axes, given how the axes index them.
Hull OfAxes(const Stage& stage, const Hull& elements, const std::vector<AxisIndex>& indices);

/// `wanted` gives the range of each axis, where it is known. It is cut down to `box`.
Placement Place(const Step& step, const Stage& stage, const std::vector<Extent>& box,
                const Hull& wanted, Simplifier known, bool keep_unit_loops);

/// The values of the stage's axes there.
std::vector<Expr> Coordinates(const Stage& stage, const Placement& placement, bool only_spatial);

/// The loops, around the stage and, if there is one, its init.
Stmt Emit(const Stage& stage, const Stage* init, const Placement& placement);

}  // namespace cinn_ir::scheduling
