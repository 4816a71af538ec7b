#include "common.h"

#include <cinn_ir/callee.h>
#include <cinn_ir/numbers.h>

namespace cinn_ir::passes {

bool HasEffect(const Expr& expr) {
  const Effects effects = EffectsOf(expr);
  return effects.writes_anything || effects.is_random || effects.has_barrier ||
         !effects.writes.empty();
}

bool MayTrapItself(const Expr& expr) {
  switch (expr.kind()) {
    case Kind::kDiv:
    case Kind::kMod:
    case Kind::kFloorDiv:
    case Kind::kFloorMod:
    case Kind::kFracOp: {
      const Expr& divisor = AsBinary(expr)->b;
      const auto* real = divisor.As<FloatImm>();
      return real != nullptr ? real->value == 0 : AsInteger(divisor).value_or(0) <= 0;
    }
    case Kind::kCall:
      return !expr.type().is_float() || !BuiltinArity(expr.As<Call>()->name);
    case Kind::kLoad:
    case Kind::kIndirectLoad:
    case Kind::kReduce:
    case Kind::kIntrinsicOp:
    case Kind::kPrimitiveNode:
      return true;
    default:
      return false;
  }
}

bool CounterMayWrap(const Var& var, const Expr& begin, const Expr& end) {
  const Type type = var.type().WithConst(false);
  const auto may_not_fit = [&](const Expr& bound) {
    if (!bound.defined() || bound.type().is_unknown()) return false;
    if (const std::optional<std::int64_t> number = AsInteger(bound)) {
      return type.is_int() ? !FitsSigned(type, *number)
                           : *number < 0 || !FitsUnsigned(type, *number);
    }
    return MayNotHold(type, bound.type());
  };
  return !type.is_unknown() && (may_not_fit(begin) || may_not_fit(end));
}

Node MapOperands(const Node& node, FunctionRef<Expr(const Expr&)> replace) {
  return MapChildren(node, [&](const Node& child, Role role) -> Node {
    if (role != Role::kValue || !IsExpr(child.kind())) return child;
    return replace(Downcast<Expr>(child));
  });
}

Node RewriteStmts(const Node& node, StmtRule rule) {
  const auto inside = [&](const Node& n) {
    return WithStack([&] { return RewriteStmts(n, rule); });
  };
  const auto* block = node.As<Block>();
  if (block == nullptr) {
    return MapChildren(node, [&](const Node& child, Role role) {
      const bool holds_stmts = IsStmt(child.kind()) || child.Is<ScheduleBlock>();
      return role == Role::kValue && holds_stmts ? inside(child) : child;
    });
  }
  std::vector<Stmt> stmts;
  for (const Stmt& stmt : block->stmts) {
    const Stmt inner = Downcast<Stmt>(inside(stmt));
    for (Stmt& part : inner.Is<Block>() ? std::vector{inner} : rule(inner)) {
      stmts.push_back(std::move(part));
    }
  }
  return Make(Block{std::move(stmts)});
}

}  // namespace cinn_ir::passes
