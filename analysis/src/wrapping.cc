#include <cinn_ir/detail/wrapping.h>
#include <cinn_ir/effects.h>
#include <cinn_ir/traverse.h>

#include <algorithm>
#include <cmath>

#include "saturating.h"

namespace cinn_ir::detail {
namespace {

/// Stands for a size: a product of five fits int32, and one with a hash's multiplier does not.
constexpr long double kNominalSize = 64;

class WrapFinder {
 public:
  struct Span {
    long double min;
    long double max;
  };

  explicit WrapFinder(const std::vector<LoopRange>& loops) : loops_(loops), spans_(loops.size()) {}

  bool found() const { return found_; }

  Span Of(const Expr& expr) {
    const Type type = expr.type();
    if (const std::optional<std::int64_t> value = AsInteger(expr)) {
      return {static_cast<long double>(*value), static_cast<long double>(*value)};
    }
    if (expr.Is<VarNode>()) return OfVariable(expr);
    // A load's indices are checked where they are.
    if (IsLeaf(expr.kind()) || expr.Is<Load>()) return Whole(type);
    if (expr.header()->heavy()) {
      found_ = found_ || AnyNode(expr, [](const Node& node) {
                 return CanGrow(node) && node.header()->type.is_integer();
               });
      return Whole(type);
    }
    const Span span = OfOperator(expr);
    const Span whole = Whole(type);
    if (!type.is_integer()) return type.is_unknown() ? span : whole;
    if (span.min >= whole.min && span.max <= whole.max) return span;
    found_ |= CanGrow(expr);
    return whole;
  }

 private:
  static bool CanGrow(const Node& node) {
    return node.Is<Add>() || node.Is<Sub>() || node.Is<Mul>() || node.Is<Minus>() ||
           node.Is<Sum>() || node.Is<Product>();
  }

  static Span Whole(Type type) {
    if (type.is_unknown()) return {0, kNominalSize};
    if (type == kBool) return {0, 1};
    const long double count = std::ldexp(1.0L, type.is_integer() ? type.bits() : 128);
    return type.is_uint() ? Span{0, count - 1} : Span{-count / 2, count / 2 - 1};
  }

  Span OfVariable(const Expr& var) {
    for (std::size_t i = 0; i < loops_.size(); ++i) {
      if (!loops_[i].var.SameAs(var)) continue;
      std::optional<Span>& span = spans_[i];
      if (span) return *span;
      span = {0, kNominalSize};
      if (IsPure(loops_[i].begin) && IsPure(loops_[i].end)) {
        const bool found = found_;
        span = {Of(loops_[i].begin).min, Of(loops_[i].end).max - 1};
        found_ = found;
      }
      return *span;
    }
    return IsIndexLike(var) ? Span{0, kNominalSize} : Whole(var.type());
  }

  Span OfOperator(const Expr& expr) {
    if (const auto* cast = expr.As<Cast>()) return Of(cast->value);
    if (const auto* minus = expr.As<Minus>()) {
      const Span value = Of(minus->value);
      return {-value.max, -value.min};
    }
    if (const auto* select = expr.As<Select>()) {
      Of(select->condition);
      const Span a = Of(select->true_value);
      const Span b = Of(select->false_value);
      return {std::min(a.min, b.min), std::max(a.max, b.max)};
    }
    const BinaryOp* op = AsBinary(expr);
    if (op == nullptr) {
      ForEachChild(expr, [&](const Node& child, Role role) {
        if (role == Role::kValue && IsExpr(child.kind())) Of(Downcast<Expr>(child));
      });
      return expr.type().is_unknown() ? Whole(expr.type()) : Span{-HUGE_VALL, HUGE_VALL};
    }
    const Span a = Of(op->a);
    const Span b = Of(op->b);
    if (expr.Is<Add>()) return {a.min + b.min, a.max + b.max};
    if (expr.Is<Sub>()) return {a.min - b.max, a.max - b.min};
    if (expr.Is<Min>()) return {std::min(a.min, b.min), std::min(a.max, b.max)};
    if (expr.Is<Max>()) return {std::max(a.min, b.min), std::max(a.max, b.max)};
    if (expr.Is<Mul>()) {
      const auto [min, max] =
          std::minmax({a.min * b.min, a.min * b.max, a.max * b.min, a.max * b.max});
      return {min, max};
    }
    const bool is_natural = a.min >= 0 && b.min >= 0;
    const long double most = IsRemainder(expr.kind())
                                 ? std::max(-b.min, b.max)
                                 : std::ceil(std::max(-a.min, a.max) / std::max(b.min, 1.0L));
    return {is_natural ? 0 : -most, most};
  }

  const std::vector<LoopRange>& loops_;
  std::vector<std::optional<Span>> spans_;
  bool found_ = false;
};

}  // namespace

bool MayWrap(const Expr& expr, const std::vector<LoopRange>& loops) {
  if (IsLeaf(expr.kind())) return false;
  WrapFinder finder(loops);
  finder.Of(expr);
  return finder.found();
}

}  // namespace cinn_ir::detail
