#include "box.h"

#include <cinn_ir/printer.h>
#include <cinn_ir/relation.h>

#include <algorithm>

namespace cinn_ir::proving {
namespace {

__extension__ using Wide = __int128;

Interval Spanning(std::initializer_list<Wide> values) {
  const auto [least, most] = std::minmax(values);
  if (least <= -Interval::kInfinity || most >= Interval::kInfinity) return {};
  return {static_cast<std::int64_t>(least), static_cast<std::int64_t>(most)};
}

Interval Truth(bool must_hold, bool may_hold) { return {must_hold ? 1 : 0, may_hold ? 1 : 0}; }

Interval Divide(Kind kind, Interval a, Interval b) {
  const bool floors = kind == Kind::kFloorDiv || kind == Kind::kFloorMod;
  if (b == Interval{0, 0}) return {};
  // A divisor of zero is a fault, which is checked apart.
  b = {b.min == 0 ? 1 : b.min, b.max == 0 ? -1 : b.max};
  const auto divide = [&](std::int64_t x, std::int64_t y) {
    return x / y - (floors && x % y != 0 && (x < 0) != (y < 0) ? 1 : 0);
  };
  const std::int64_t size = std::max(a.max, -a.min);
  const Interval quotient = b.min < 0 && b.max > 0
                                ? Interval{-size, size}
                                : Spanning({divide(a.min, b.min), divide(a.min, b.max),
                                            divide(a.max, b.min), divide(a.max, b.max)});
  if (kind == Kind::kDiv || kind == Kind::kFloorDiv) return quotient;
  if (quotient.min == quotient.max && b.min == b.max) {
    return Combine(Kind::kSub, a, Combine(Kind::kMul, quotient, b));
  }
  const std::int64_t most = std::max(b.max, -b.min) - 1;
  return {(floors ? b.min > 0 : a.min >= 0) ? 0 : -most, most};
}

}  // namespace

Interval Combine(Kind kind, Interval a, Interval b) {
  if (!a.is_bounded() || !b.is_bounded()) return kind >= Kind::kEQ ? Interval{0, 1} : Interval{};
  switch (kind) {
    case Kind::kAdd:
      return Spanning({Wide{a.min} + b.min, Wide{a.max} + b.max});
    case Kind::kSub:
      return Spanning({Wide{a.min} - b.max, Wide{a.max} - b.min});
    case Kind::kMul:
      return Spanning(
          {Wide{a.min} * b.min, Wide{a.min} * b.max, Wide{a.max} * b.min, Wide{a.max} * b.max});
    case Kind::kMin:
    case Kind::kAnd:
      return {std::min(a.min, b.min), std::min(a.max, b.max)};
    case Kind::kMax:
    case Kind::kOr:
      return {std::max(a.min, b.min), std::max(a.max, b.max)};
    case Kind::kEQ:
      return Truth(a.min == b.max && a.max == b.min, a.min <= b.max && b.min <= a.max);
    case Kind::kNE:
      return Combine(Kind::kSub, {1, 1}, Combine(Kind::kEQ, a, b));
    case Kind::kLT:
      return Truth(a.max < b.min, a.min < b.max);
    case Kind::kLE:
      return Truth(a.max <= b.min, a.min <= b.max);
    case Kind::kGT:
      return Combine(Kind::kLT, b, a);
    case Kind::kGE:
      return Combine(Kind::kLE, b, a);
    default:
      return Divide(kind, a, b);
  }
}

std::size_t Box::Add(const Var& var, Interval range) {
  ranges_.emplace_back(var.header(), range);
  return ranges_.size() - 1;
}

Interval Box::Of(const Expr& expr) const {
  if (expr.Is<VarNode>()) {
    for (const auto& [var, range] : ranges_) {
      if (var == expr.header()) return range;
    }
    return {};
  }
  if (const auto* literal = expr.As<IntImm>()) return Spanning({literal->value});
  if (const BinaryOp* op = AsBinary(expr)) return Combine(expr.kind(), Of(op->a), Of(op->b));
  if (const auto* minus = expr.As<Minus>()) return Combine(Kind::kSub, {0, 0}, Of(minus->value));
  if (const auto* negation = expr.As<Not>()) {
    return Combine(Kind::kSub, {1, 1}, Of(negation->value));
  }
  if (const auto* select = expr.As<Select>()) {
    const Interval holds = Of(select->condition);
    const Interval a = Of(holds.max != 0 ? select->true_value : select->false_value);
    const Interval b = holds.min == holds.max ? a : Of(select->false_value);
    return {std::min(a.min, b.min), std::max(a.max, b.max)};
  }
  const std::optional<std::int64_t> truth = AsInteger(expr);
  return truth ? Interval{*truth, *truth} : Interval{};
}

std::int64_t Box::ValueOf(const Expr& expr) const {
  const Interval range = Of(expr);
  if (range.min != range.max) throw Undecided(PrintBrief(expr) + " has no value");
  return range.min;
}

}  // namespace cinn_ir::proving
