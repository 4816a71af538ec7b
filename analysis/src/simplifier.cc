// The rewriting rules of a Simplifier.
#include <cinn_ir/detail/scoped_value.h>
#include <cinn_ir/detail/untyped.h>
#include <cinn_ir/numbers.h>
#include <cinn_ir/simplifier.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "saturating.h"
#include "walk.h"

namespace cinn_ir {
namespace {

using detail::FloorQuotient;
using detail::IsQuotient;
using detail::IsRemainder;

/// A longer sum is cut into atoms, which keeps a chain of distinct terms linear.
constexpr std::size_t kMostTerms = 32;

bool HasImpureTerm(const Linear& sum) {
  return std::any_of(sum.terms.begin(), sum.terms.end(),
                     [](const Linear::Term& term) { return HasImpureCall(term.atom); });
}

/// `sum` as `multiple * unit + rest`.
struct Parts {
  Linear multiple;
  Linear rest;
};

Parts SplitBy(const Linear& sum, std::int64_t unit) {
  Parts parts{FloorQuotient(sum.constant, unit), (sum.constant % unit + unit) % unit};
  for (const Linear::Term& term : sum.terms) {
    if (term.factor % unit == 0) {
      parts.multiple.terms.push_back({term.atom, term.factor / unit});
    } else {
      parts.rest.terms.push_back(term);
    }
  }
  return parts;
}

bool FitsType(const Linear& sum, Type type) {
  const auto fits = [&](std::int64_t value) {
    if (type == kInt32) return value >= -INT32_MAX && value <= INT32_MAX;
    return !type.is_int() || (FitsSigned(type, value) && FitsSigned(type, -value));
  };
  return !sum.overflowed && fits(sum.constant) &&
         std::all_of(sum.terms.begin(), sum.terms.end(),
                     [&](const Linear::Term& term) { return fits(term.factor); });
}

/// The type for the literals of `expr`. A dump's variables have none, so its own literals decide.
Type LiteralType(const Expr& expr) {
  if (!expr.type().is_unknown()) return expr.type();
  return AnyNode(expr, [](const Node& node) { return node.header()->type == kInt64; }) ? kInt64
                                                                                       : kInt32;
}

}  // namespace

/// One call's worth of work, with the memo that keeps it linear on a DAG.
class Simplifier::Pass {
 public:
  explicit Pass(const Simplifier& known) : known_(known) {}

  Linear Sum(const Expr& expr) {
    if (const auto* literal = expr.As<IntImm>(); literal != nullptr && literal->value > INT64_MIN) {
      return literal->value;
    }
    if (expr.Is<VarNode>()) {
      const Interval bounds = known_.AtomBounds(expr, 0);
      return bounds.min == bounds.max ? Linear(bounds.min) : Linear::Atom(expr);
    }
    if (!expr.header()->heavy()) return CheckedSum(expr);
    if (const auto found = sums_.find(expr.header()); found != sums_.end()) return found->second;
    Linear sum = WithStack([&] { return CheckedSum(expr); });
    if (expr.header()->shared()) sums_.emplace(expr.header(), sum);
    return sum;
  }

  Expr Any(const Expr& expr) {
    if (IsLeaf(expr.kind()) && !expr.Is<VarNode>()) return expr;
    if (expr.Is<VarNode>()) {
      const Interval bounds = known_.AtomBounds(expr, 0);
      if (bounds.min != bounds.max) return expr;
    }
    if (const BinaryOp* op = IsDivision(expr.kind()) ? AsBinary(expr) : nullptr;
        op != nullptr && op->b.Is<IntImm>() && op->b.type() == op->a.type() &&
        known_.IsPlainDivision(op->a, op->b.As<IntImm>()->value)) {
      return expr;
    }
    if (expr.type() != kBool) return IsIndexLike(expr) ? Typed(Sum(expr), expr) : expr;
    if (const auto found = tests_.find(expr.header()); found != tests_.end()) return found->second;
    Expr result = WithStack([&] { return Condition(expr); });
    if (detail::MayRepeat(expr)) tests_.emplace(expr.header(), result);
    return result;
  }

 private:
  static Expr Typed(const Linear& sum, const Expr& original) {
    Expr result = sum.ToExpr(LiteralType(original));
    if (original.type() == kInt64 && result.type() == kInt32) result = Make(Cast{kInt64, result});
    return result.header()->hash == original.header()->hash && SameExpr(result, original) ? original
                                                                                          : result;
  }

  Linear CheckedSum(const Expr& expr) {
    if (!expr.type().is_unknown() && !IsIndexLike(expr)) return Linear::Atom(expr);
    Linear sum = UncheckedSum(expr);
    if (!FitsType(sum, expr.type())) return Linear::Atom(expr);
    return sum.terms.size() > kMostTerms ? Linear::Atom(Typed(sum, expr)) : sum;
  }

  Linear UncheckedSum(const Expr& expr) {
    if (const auto* minus = expr.As<Minus>()) return 0 - Sum(minus->value);
    if (const auto* cast = expr.As<Cast>(); cast != nullptr && IsIndexLike(cast->value)) {
      if (detail::MayBeFloat(cast->value, known_)) return Linear::Atom(expr);
      Linear inner = Sum(cast->value);
      if (inner.terms.empty() || cast->value.type() == cast->type) return inner;
      return Linear::Atom(Make(Cast{cast->type, Typed(inner, cast->value)}));
    }
    if (const auto* select = expr.As<Select>()) {
      const detail::ScopedValue inside(is_in_select_, true);
      const Expr condition = Any(select->condition);
      if (const std::optional<std::int64_t> value = AsInteger(condition)) {
        return Sum(*value != 0 ? select->true_value : select->false_value);
      }
      return Linear::Atom(
          Make(Select{condition, Any(select->true_value), Any(select->false_value)}));
    }
    const BinaryOp* op = AsBinary(expr);
    if (op == nullptr || expr.kind() > Kind::kMax) return Linear::Atom(expr);
    Linear a = Sum(op->a);
    const Linear b = Sum(op->b);
    const Kind kind = expr.kind();
    if (kind == Kind::kAdd || kind == Kind::kSub) {
      return Recombine(std::move(a.Add(b, kind == Kind::kAdd ? 1 : -1)), expr);
    }
    if (kind == Kind::kMin || kind == Kind::kMax) {
      return known_.Extreme(kind, a, b, LiteralType(expr));
    }
    if (kind == Kind::kMul && b.terms.empty()) return Linear().Add(a, b.constant);
    if (kind == Kind::kMul && a.terms.empty()) return Linear().Add(b, a.constant);
    if (kind != Kind::kMul && b.terms.empty() && b.constant > 0) {
      return known_.Divide(kind, a, b.constant, LiteralType(expr));
    }
    return Linear::Atom(MakeBinary(kind, Typed(a, op->a), Typed(b, op->b)));
  }

  /// `x / c * c + x % c` is `x`.
  Linear Recombine(Linear sum, const Expr& original) {
    for (std::size_t i = 0; i < sum.terms.size() && sum.terms.size() > 1; ++i) {
      const Linear::Term term = sum.terms[i];
      if (!IsRemainder(term.atom.kind()) || term.atom.header()->heavy()) continue;
      const BinaryOp& op = *AsBinary(term.atom);
      const Kind divide = detail::QuotientFor(term.atom.kind());
      const std::int64_t divisor = AsInteger(op.b).value_or(0);
      if (!IsIndexLike(term.atom) || HasImpureCall(term.atom)) continue;
      const Linear whole = Sum(op.a);
      Linear rounded;
      if (divisor > 0) {
        rounded.Add(known_.Divide(divide, whole, divisor, LiteralType(original)), divisor);
      } else {
        rounded = Linear::Atom(Make(Mul{MakeBinary(divide, op.a, op.b), op.b}));
      }
      Linear merged = sum;
      merged.AddTerm(term.atom, -term.factor).Add(rounded, -term.factor);
      if (rounded.terms.empty() || merged.terms.size() + rounded.terms.size() >= sum.terms.size()) {
        continue;
      }
      return Recombine(std::move(merged.Add(whole, term.factor)), original);
    }
    return sum;
  }

  Expr Condition(const Expr& expr) {
    if (const auto* negation = expr.As<Not>()) {
      const Expr inner = Any(negation->value);
      if (const std::optional<std::int64_t> value = AsInteger(inner)) return *value == 0;
      if (const auto* twice = inner.As<Not>()) return twice->value;
      return inner.SameAs(negation->value) ? expr : Expr(Make(Not{inner}));
    }
    const BinaryOp* op = AsBinary(expr);
    if (op == nullptr) return expr;
    const bool is_logic = expr.Is<And>() || expr.Is<Or>();
    if (!is_logic && (!IsIndexLike(op->a) || !IsIndexLike(op->b))) return expr;
    if (!is_logic && is_in_select_ && detail::MayBeFloat(expr, known_)) return expr;
    Expr a = Any(op->a);
    Expr b = Any(op->b);
    if (is_logic) {
      const std::int64_t neutral = expr.Is<And>() ? 1 : 0;
      if (const std::optional<std::int64_t> value = AsInteger(a)) return value == neutral ? b : a;
      if (AsInteger(b) == neutral) return a;
      if (AsInteger(b) && !HasImpureCall(a)) return b;
    }
    Expr result = a.SameAs(op->a) && b.SameAs(op->b) ? expr : MakeBinary(expr.kind(), a, b);
    if (is_logic || HasImpureCall(result)) return result;
    if (const std::optional<Linear> slack = known_.Slack(result)) {
      if (known_.ProveNonNegative(*slack)) return true;
      if (known_.ProveNonNegative(-1 - *slack)) return false;
      return result;
    }
    const Interval difference = known_.Bounds(Sum(op->a) - Sum(op->b));
    if (difference.min > 0 || difference.max < 0) return expr.Is<NE>();
    if (difference.min == 0 && difference.max == 0) return expr.Is<EQ>();
    return result;
  }

  const Simplifier& known_;
  bool is_in_select_ = false;  // An index may choose by floats.
  std::map<const detail::Header*, Linear> sums_;
  std::map<const detail::Header*, Expr> tests_;
};

Expr Simplifier::Simplify(const Expr& expr) const {
  return expr.Is<IntImm>() ? expr : Pass(*this).Any(expr);
}

Linear Simplifier::Linearize(const Expr& index) const {
  return ranges_.empty() && index.Is<VarNode>() ? Linear::Atom(index) : Pass(*this).Sum(index);
}

Linear Simplifier::Extreme(Kind kind, const Linear& a, const Linear& b, Type type) const {
  if (!HasImpureTerm(a) && !HasImpureTerm(b)) {
    if (ProveNonNegative(b - a)) return kind == Kind::kMin ? a : b;
    if (ProveNonNegative(a - b)) return kind == Kind::kMin ? b : a;
  }
  return Linear::Atom(MakeBinary(kind, a.ToExpr(type), b.ToExpr(type)));
}

/// As of a fused loop's variable, to which no rule of Divide applies.
bool Simplifier::IsPlainDivision(const Expr& dividend, std::int64_t divisor) const {
  if (divisor <= 1 || !dividend.Is<VarNode>() || !facts_.empty()) return false;
  const Interval bounds = AtomBounds(dividend, 0);
  return bounds.min == 0 && bounds.max >= divisor;
}

Linear Simplifier::Divide(Kind kind, const Linear& sum, std::int64_t divisor, Type type) const {
  const bool quotient = IsQuotient(kind);
  const auto unchanged = [&](const Linear& dividend) {
    return Linear::Atom(MakeBinary(kind, dividend.ToExpr(type), Linear(divisor).ToExpr(type)));
  };
  if (HasImpureTerm(sum) || divisor > INT32_MAX) return unchanged(sum);
  if (sum.terms.empty() && !detail::Floors(kind)) {
    return quotient ? sum.constant / divisor : sum.constant % divisor;
  }
  if (sum.terms.size() == 1 && sum.terms[0].factor == 1 && sum.constant == 0 &&
      IsPlainDivision(sum.terms[0].atom, divisor)) {
    return unchanged(sum);
  }
  auto [whole, rest] = SplitBy(sum, divisor);
  if (rest.AsConstant() == 0) return quotient ? whole : 0;
  // Truncation agrees with the rules below only where it floors.
  const auto floors = [&](const Linear& x) { return detail::Floors(kind) || ProveNonNegative(x); };
  if (!floors(sum)) return unchanged(sum);
  const Interval bounds = Bounds(rest);
  if (const std::int64_t low = FloorQuotient(bounds.min, divisor);
      bounds.is_bounded() && low == FloorQuotient(bounds.max, divisor)) {
    return quotient ? whole + low : rest.Add(low, -divisor);
  }
  if (!floors(rest)) return unchanged(sum);
  if (!quotient) whole = 0;
  // (x * 4 + y) / 12 is x / 3 if y is in [0, 4).
  for (const Linear::Term& term : rest.terms) {
    const std::int64_t unit = std::gcd(term.factor, divisor);
    if (unit == 1) continue;
    const auto [high, low] = SplitBy(rest, unit);
    if (!ProveNonNegative(low) || !ProveNonNegative(unit - 1 - low)) continue;
    const Linear inner = Divide(kind, high, divisor / unit, type);
    return quotient ? whole + inner : Linear(low).Add(inner, unit);
  }
  if (rest.terms.size() == 1 && rest.terms[0].factor == 1 && rest.constant == 0 &&
      rest.terms[0].atom.kind() == kind && !rest.terms[0].atom.header()->heavy()) {
    const BinaryOp& inner = *AsBinary(rest.terms[0].atom);
    const std::int64_t first = AsInteger(inner.b).value_or(0);
    if (first > 0 && (quotient ? first <= INT32_MAX / divisor : first % divisor == 0)) {
      return whole + Divide(kind, Linearize(inner.a), quotient ? first * divisor : divisor, type);
    }
  }
  return whole + unchanged(rest);
}

}  // namespace cinn_ir
