#include "untyped.h"

#include <cinn_ir/ir_schedule.h>
#include <cinn_ir/linear.h>
#include <cinn_ir/printer.h>
#include <cinn_ir/visitor.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

namespace cinn_ir::scheduling {
namespace {

/// The variables that stand where only an integer can.
std::set<const detail::Header*> IntegersByUse(const LoweredFunc& func) {
  std::set<const detail::Header*> integers;
  const auto note = [&](const Expr& expr) {
    if (!IsIndexLike(expr) || !expr.type().is_unknown()) return;
    ForEachNode(expr, [&](const Node& part) {
      if (part.Is<VarNode>()) integers.insert(part.header());
    });
  };
  ForEachNode(func, [&](const Node& node) {
    if (const auto* load = node.As<Load>()) std::ranges::for_each(load->indices, note);
    if (const auto* store = node.As<Store>()) std::ranges::for_each(store->indices, note);
    if (const auto* loop = node.As<For>()) {
      for (const Expr& expr : {Expr(loop->var), loop->begin, loop->end}) note(expr);
    } else if (const auto* realize = node.As<ScheduleBlockRealize>()) {
      std::ranges::for_each(realize->values, note);
      for (const Axis& axis : realize->block->axes) note(axis.var);
    }
  });
  return integers;
}

}  // namespace

void RequireIntegerComparisons(const LoweredFunc& func) {
  const auto is_untyped = [](const Argument& arg) { return arg.value.header()->type.is_unknown(); };
  if (std::ranges::none_of(func->args, is_untyped)) return;
  const std::set<const detail::Header*> integers = IntegersByUse(func);
  const auto is_integer = [&](const Node& node) {
    return node.header()->type.is_int() || integers.contains(node.header());
  };
  std::map<const detail::Header*, Expr> compared_in;
  ForEachNode(func, [&](const Node& node) {
    if (!IsComparison(node.kind())) return;
    const auto test = Downcast<Expr>(node);
    const BinaryOp& op = *AsBinary(test);
    if (!IsIndexLike(op.a) || !IsIndexLike(op.b) || AnyNode(test, is_integer)) return;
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
