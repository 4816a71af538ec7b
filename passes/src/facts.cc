#include "facts.h"

#include <cinn_ir/detail/untyped.h>

namespace cinn_ir::passes {

Expr Facts::Usable(const Expr& expr) {
  if (!expr.defined() || expr.Is<IntImm>()) return expr;
  if (survey_.MentionsMutable(expr)) return {};
  relations_ = ++count_;
  AnyNode(expr, [&](const Node& node) {
    if (node.Is<VarNode>()) names_.Touch(node.header());
    return false;
  });
  return expr;
}

void Facts::Bind(const Var& var, const Expr& begin, const Expr& end) {
  if (!IsIndexLike(var) || survey_.IsMutable(var)) return Hide(var);
  names_.Touch(var.header());
  names_.Bind(var.header(), ++count_);
  known_.Bind(var, Usable(begin), Usable(end));
}

void Facts::Hide(const Node& var) {
  if (!var.Is<VarNode>() || names_.Find(var.header()) == 0) return;
  names_.Bind(var.header(), ++count_);
  known_.Bind(Downcast<Var>(var));
}

void Facts::Assume(const Expr& condition) {
  if (!Usable(condition).defined()) return;
  std::vector<Expr> parts;
  AppendConjuncts(condition, parts);
  for (const Expr& part : parts) {
    if (!detail::MayBeFloat(part, known_)) known_.Assume(part);
  }
}

void Facts::Enter(const Node& node) {
  if (const auto* loop = node.As<For>()) return Bind(loop->var, loop->begin, loop->end);
  if (const auto* func = node.As<FuncNode>()) {
    std::optional<detail::IntegersByUse> integers;
    // A float may have a range too, or bound one.
    const auto unless_float = [&](const Expr& expr) {
      if (!expr.defined() || !expr.type().is_unknown()) return expr;
      if (!integers) integers.emplace(Downcast<LoweredFunc>(node));
      return integers->MayBeFloat(expr) ? Expr() : expr;
    };
    for (const Argument& arg : func->args) {
      if (!arg.info.begin.defined() && !arg.info.end.defined()) continue;
      const Var var = Downcast<Var>(arg.value);
      if (!unless_float(var).defined()) continue;
      Bind(var, unless_float(arg.info.begin), unless_float(arg.info.end));
    }
    for (const Stmt& stmt : func->setup) Hide(DefinedBy(stmt));
    return;
  }
  const auto* realize = node.As<ScheduleBlockRealize>();
  if (realize == nullptr) {
    return ForEachChild(node, [&](const Node& child, Role role) {
      if (role == Role::kDefinition) Hide(child);
    });
  }
  // An axis may hide a name in a later value, and the bounds that it states may be stale.
  std::vector<Interval> ranges;
  for (const Expr& value : realize->values) {
    const bool usable = IsIndexLike(value) && !survey_.MentionsMutable(value);
    ranges.push_back(usable ? known_.Bounds(value) : Interval{});
  }
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const Var& var = realize->block->axes[i].var;
    ranges[i].is_bounded() ? Bind(var, ranges[i].min, ranges[i].max + 1) : Hide(var);
  }
}

}  // namespace cinn_ir::passes
