#include <cinn_ir/expr_queries.h>
#include <cinn_ir/ir_equal.h>

#include "walk.h"

namespace cinn_ir {

bool SameExpr(const Expr& a, const Expr& b) {
  return a.SameAs(b) || (a.header()->hash == b.header()->hash && IrEqual(a, b));
}

bool AnyNode(const Expr& expr, FunctionRef<bool(const Node&)> test) {
  return IsLeaf(expr.kind()) ? test(expr) : detail::Search(test).In(expr);
}

bool Mentions(const Expr& expr, const Var& var) {
  const auto is_var = [&](const Node& node) { return node.SameAs(var); };
  return detail::Search(is_var).In(expr);
}

bool HasImpureCall(const Expr& expr) {
  if (IsLeaf(expr.kind())) return false;
  return AnyNode(expr, [](const Node& node) {
    const auto* call = node.As<Call>();
    return call != nullptr && call->effect != Effect::kPure;
  });
}

bool IsIndexLike(const Expr& expr) {
  if (expr.type() == kInt32 || expr.type() == kInt64) return true;
  return expr.type().is_unknown() && !AnyNode(expr, [](const Node& node) {
           return !IsBinary(node.kind()) && !node.Is<Minus>() && !node.Is<IntImm>() &&
                  !(node.Is<VarNode>() && !node.header()->type.is_float());
         });
}

bool IsNonlinearNode(const Node& node) {
  const BinaryOp* op = AsBinary(node);
  if (node.Is<Mul>()) return !op->a.Is<IntImm>() && !op->b.Is<IntImm>();
  return IsDivision(node.kind()) && AsInteger(op->b).value_or(0) <= 0;
}

void AppendConjuncts(const Expr& condition, std::vector<Expr>& conjuncts) {
  const auto* negation = condition.As<Not>();
  const auto* either = negation != nullptr ? negation->value.As<Or>() : nullptr;
  const auto* both = condition.As<And>();
  // A large condition stays whole: as a tree it may have exponentially many parts.
  constexpr std::uint32_t kLargest = 4096;
  if (condition.header()->weight > kLargest || (both == nullptr && either == nullptr)) {
    conjuncts.push_back(condition);
    return;
  }
  WithStack([&] {
    AppendConjuncts(both != nullptr ? both->a : Expr(Make(Not{either->a})), conjuncts);
    AppendConjuncts(both != nullptr ? both->b : Expr(Make(Not{either->b})), conjuncts);
  });
}

}  // namespace cinn_ir
