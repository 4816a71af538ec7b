#include "untyped.h"

#include <cinn_ir/detail/untyped.h>
#include <cinn_ir/ir_schedule.h>
#include <cinn_ir/linear.h>
#include <cinn_ir/printer.h>
#include <cinn_ir/visitor.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace cinn_ir::scheduling {

void RequireIntegerComparisons(const LoweredFunc& func) {
  const auto is_untyped = [](const Argument& arg) { return arg.value.header()->type.is_unknown(); };
  if (std::ranges::none_of(func->args, is_untyped)) return;
  const detail::IntegersByUse integers(func);
  std::map<const detail::Header*, Expr> compared_in;
  ForEachNode(func, [&](const Node& node) {
    if (!IsComparison(node.kind())) return;
    const auto test = Downcast<Expr>(node);
    const BinaryOp& op = *AsBinary(test);
    if (!IsIndexLike(op.a) || !IsIndexLike(op.b) || !integers.MayBeFloat(test)) return;
    // Nothing follows from one comparison of two variables that no other one names.
    const auto is_only_here = [&](const Expr& operand) {
      return operand.Is<VarNode>() &&
             SameExpr(compared_in.try_emplace(operand.header(), test).first->second, test);
    };
    if (!op.a.SameAs(op.b) && is_only_here(op.a) && is_only_here(op.b)) return;
    throw ScheduleError(fmt::format(
        "cannot tell whether {} compares integers or floats\nhint: declare its variables as "
        "parameters, as in `s: int32`",
        PrintBrief(test)));
  });
}

}  // namespace cinn_ir::scheduling
