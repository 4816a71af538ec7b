// A chain of nested loops, taken apart so that it can be put together in another shape.
#pragma once

#include "edit.h"
#include "legality.h"

namespace cinn_ir::scheduling {

struct Band {
  std::vector<For> loops;    ///< Outermost first.
  std::vector<Expr> guards;  ///< From between the loops, as conjuncts.
  /// What stood beside the chain, in the loops that were around it.
  Stmt before;
  Stmt after;
  std::vector<Stmt> lets = {};  ///< From between the loops, innermost first.

  /// `body` under the Lets.
  Stmt WithLets(Stmt body) const;
  bool has_sides() const { return !IsNothing(before) || !IsNothing(after); }
  /// `chain` between the two sides, which get loops of their own.
  Stmt WithSides(const Step& step, const Site& site, const Stmt& chain) const;
};

inline LoopRange RangeOf(const For& loop) {
  const Var& var = loop.var;
  return {var, loop.begin, loop.end};
}

/// Takes apart the way from the statement at level `top` of `site` down to its last statement. If
/// that is a loop, it is the last of `loops`. Guards and bounds are checked to be stable. A Let on
/// the way is refused unless `takes_lets`; then bounds and guards get its value.
Band TakeBand(const Step& step, const Site& site, std::size_t top, bool takes_lets = false);

/// What stands beside the band from the loop at `depth` to the end of `site` may run wholly before
/// or wholly after it. `accesses` are those of the nest.
void RequireSeparable(const Step& step, const Site& site, std::size_t depth,
                      const AccessList& accesses);

/// Nests `loops` around `body`, with each guard just inside the last loop that it uses.
Stmt Assemble(const std::vector<For>& loops, const std::vector<Expr>& guards, const Stmt& body);

}  // namespace cinn_ir::scheduling
