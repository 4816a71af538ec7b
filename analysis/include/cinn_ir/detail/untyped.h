#pragma once

#include <cinn_ir/simplifier.h>

namespace cinn_ir::detail {

/// Whether arithmetic on a dump's untyped variables, or a comparison of it, might be on floats.
/// Types do not mix, so one integer in it settles that.
inline bool MayBeFloat(const Expr& expr, const Simplifier& known) {
  return !AnyNode(expr, [&](const Node& node) {
    return node.header()->type.is_int() ||
           (node.Is<VarNode>() && known.Bounds(Downcast<Expr>(node)) != Interval());
  });
}

}  // namespace cinn_ir::detail
