// What a Simplifier knows, and the bounds that follow from it.
#include <cinn_ir/effects.h>
#include <cinn_ir/simplifier.h>

#include <algorithm>

#include "saturating.h"

namespace cinn_ir {
namespace {

using detail::kInfinity;
using detail::Plus;
using detail::Times;

/// How deep the bounds of an atom look into it.
constexpr int kAtomDepth = 12;

Interval QuotientBounds(Kind kind, Interval a, Interval b) {
  if (b.min < 0) return {};
  b.min = std::max<std::int64_t>(b.min, 1);  // Zero is a fault.
  b.max = std::max(b.max, b.min);
  const auto divide = [&](std::int64_t x, std::int64_t y) {
    if (detail::IsInfinite(x)) return x;
    return detail::Floors(kind) ? detail::FloorQuotient(x, y) : x / y;
  };
  return {std::min(divide(a.min, b.min), divide(a.min, b.max)),
          std::max(divide(a.max, b.min), divide(a.max, b.max))};
}

Interval RemainderBounds(Kind kind, Interval a, Interval b) {
  const std::int64_t most = Plus(std::max(b.max, -b.min), -1, kInfinity);
  if (detail::Floors(kind)) return b.min >= 0 ? Interval{0, most} : Interval{-most, most};
  return {a.min >= 0 ? 0 : std::max(a.min, -most), a.max <= 0 ? 0 : std::min(a.max, most)};
}

}  // namespace

Simplifier::Scope::~Scope() {
  owner_.ranges_.PopTo(ranges_);
  owner_.facts_.resize(facts_);
  for (Fact& fact : owner_.facts_) {
    if (fact.hidden_by > ranges_) fact.hidden_by = 0;
  }
}

void Simplifier::Bind(const Var& var, const Expr& begin, const Expr& end) {
  const auto usable = [](const Expr& bound) { return bound.defined() && IsIndexLike(bound); };
  const auto bounds_of = [&](const Expr& bound) {
    const auto* literal = bound.As<IntImm>();
    const bool is_plain = literal != nullptr && !detail::IsInfinite(literal->value);
    return is_plain ? Interval{literal->value, literal->value} : Bounds(bound);
  };
  Interval interval;
  if (usable(begin)) interval.min = bounds_of(begin).min;
  if (usable(end)) interval.max = Plus(bounds_of(end).max, -1, kInfinity);
  ranges_.Push({var, interval});
  for (Fact& fact : facts_) {
    for (const Linear::Term& term : fact.non_negative.terms) {
      if (fact.hidden_by == 0 && Mentions(term.atom, var)) fact.hidden_by = ranges_.size();
    }
  }
  const auto symbolic = [&](const Expr& bound) {
    return usable(bound) && !bound.Is<IntImm>() && IsPure(bound) && !Mentions(bound, var);
  };
  if (symbolic(begin)) AddFact(Linear::Atom(var) - Linearize(begin));
  if (symbolic(end)) AddFact(Linearize(end) - Linear::Atom(var) - 1);
}

void Simplifier::AddFact(Linear non_negative) {
  if (!non_negative.overflowed && !non_negative.terms.empty()) {
    facts_.push_back({std::move(non_negative)});
  }
}

void Simplifier::Assume(const Expr& condition) {
  std::vector<Expr> parts;
  AppendConjuncts(condition, parts);
  for (const Expr& part : parts) {
    if (!IsPure(part)) continue;
    if (std::optional<Linear> slack = Slack(part)) {
      AddFact(std::move(*slack));
    } else if (const auto* equal = part.As<EQ>();
               equal != nullptr && IsIndexLike(equal->a) && IsIndexLike(equal->b)) {
      const Linear difference = Linearize(equal->a) - Linearize(equal->b);
      AddFact(difference);
      AddFact(0 - difference);
    }
  }
}

std::optional<Linear> Simplifier::Slack(const Expr& comparison) const {
  const auto* negation = comparison.As<Not>();
  const Expr& inner = negation != nullptr ? negation->value : comparison;
  const Kind kind = inner.kind();
  if (kind < Kind::kLT || kind > Kind::kGE) return std::nullopt;
  const BinaryOp& op = *AsBinary(inner);
  if (!IsIndexLike(op.a) || !IsIndexLike(op.b)) return std::nullopt;
  const bool less = kind == Kind::kLT || kind == Kind::kLE;
  Linear slack = Linearize(less ? op.b : op.a) - Linearize(less ? op.a : op.b);
  if (kind == Kind::kLT || kind == Kind::kGT) slack.Add(-1);
  return negation != nullptr ? -1 - slack : slack;
}

Interval Simplifier::ExprBounds(const Expr& expr, int fuel) const {
  if (const std::optional<std::int64_t> value = AsInteger(expr)) {
    return detail::IsInfinite(*value) ? Interval{} : Interval{*value, *value};
  }
  Interval bounds = AtomBounds(expr, fuel);
  for (const Fact& fact : facts_) {
    const Linear& sum = fact.non_negative;
    if (fact.hidden_by != 0 || sum.terms.size() != 1 || !SameExpr(sum.terms[0].atom, expr))
      continue;
    const std::int64_t factor = sum.terms[0].factor;
    const std::int64_t limit = detail::FloorQuotient(sum.constant, std::abs(factor));
    if (factor > 0) bounds.min = std::max(bounds.min, -limit);
    if (factor < 0) bounds.max = std::min(bounds.max, limit);
  }
  return bounds;
}

Interval Simplifier::AtomBounds(const Expr& atom, int fuel) const {
  if (atom.Is<VarNode>()) {
    const Range* range = ranges_.Find(atom.header());
    return range == nullptr ? Interval{} : range->interval;
  }
  if (fuel == 0 || !IsIndexLike(atom)) return {};
  const auto of = [&](const Expr& operand) { return ExprBounds(operand, fuel - 1); };
  if (const auto* minus = atom.As<Minus>()) return Times(of(minus->value), -1);
  if (const auto* cast = atom.As<Cast>(); cast != nullptr && IsIndexLike(cast->value)) {
    const Interval inner = of(cast->value);
    const bool fits = inner.min >= INT32_MIN && inner.max <= INT32_MAX;
    return cast->type == kInt64 || fits ? inner : Interval{};
  }
  if (const auto* select = atom.As<Select>()) {
    const Interval a = of(select->true_value);
    const Interval b = of(select->false_value);
    return {std::min(a.min, b.min), std::max(a.max, b.max)};
  }
  const BinaryOp* op = AsBinary(atom);
  if (op == nullptr) return {};
  const Interval a = of(op->a);
  const Interval b = of(op->b);
  if (detail::IsQuotient(atom.kind())) return QuotientBounds(atom.kind(), a, b);
  if (detail::IsRemainder(atom.kind())) return RemainderBounds(atom.kind(), a, b);
  switch (atom.kind()) {
    case Kind::kAdd:
      return Plus(a, b);
    case Kind::kSub:
      return Plus(a, Times(b, -1));
    case Kind::kMul:
      return Times(a, b);
    case Kind::kMin:
      return {std::min(a.min, b.min), std::min(a.max, b.max)};
    case Kind::kMax:
      return {std::max(a.min, b.min), std::max(a.max, b.max)};
    default:
      return {};
  }
}

/// A lower bound. It stops looking for a better one at `enough`.
std::int64_t Simplifier::Least(const Linear& sum, int depth, std::int64_t enough) const {
  if (sum.overflowed) return -kInfinity;
  std::int64_t least = sum.constant;
  for (const Linear::Term& term : sum.terms) {
    least = Plus(least, Times(ExprBounds(term.atom, kAtomDepth), term.factor).min, -kInfinity);
  }
  if (depth == 0) return least;
  for (const Linear::Term& term : sum.terms) {
    if (least >= enough) break;
    for (const Fact& fact : facts_) {
      if (fact.hidden_by != 0 || fact.non_negative.terms.size() == 1) continue;
      const std::int64_t factor = fact.non_negative.FactorOf(term.atom);
      if (factor == 0 || term.factor % factor != 0 || term.factor / factor <= 0) continue;
      Linear rest = sum;
      least = std::max(
          least, Least(rest.Add(fact.non_negative, -term.factor / factor), depth - 1, enough));
    }
    const BinaryOp* op = AsBinary(term.atom);
    if (op == nullptr || term.atom.header()->heavy() || !IsIndexLike(term.atom)) continue;
    // With the facts, linearizing could lead back to this very atom. With proofs of its own, it
    // would take exponential time on nested minima and maxima.
    Simplifier plain;
    plain.proof_depth_ = 0;
    const auto with = [&](const Linear& value) {
      Linear changed = sum;
      return Least(changed.AddTerm(term.atom, -term.factor).Add(value, term.factor), depth - 1,
                   enough);
    };
    if (term.atom.Is<Min>() || term.atom.Is<Max>()) {
      const std::int64_t a = with(plain.Linearize(op->a));
      const std::int64_t b = with(plain.Linearize(op->b));
      const bool either_bounds_it = term.atom.Is<Max>() == (term.factor > 0);
      least = std::max(least, either_bounds_it ? std::max(a, b) : std::min(a, b));
    } else if (detail::IsRemainder(term.atom.kind()) && term.factor < 0 && !op->b.Is<IntImm>() &&
               ExprBounds(op->b, kAtomDepth).min >= 0) {
      least = std::max(least, with(plain.Linearize(op->b) - 1));
    }
  }
  return least;
}

Interval Simplifier::Bounds(const Linear& sum) const {
  if (sum.overflowed) return {};
  if (!facts_.empty() && !sum.terms.empty()) {
    return {Least(sum, proof_depth_, kInfinity), -Least(0 - sum, proof_depth_, kInfinity)};
  }
  Interval bounds{sum.constant, sum.constant};
  for (const Linear::Term& term : sum.terms) {
    bounds = Plus(bounds, Times(AtomBounds(term.atom, kAtomDepth), term.factor));
  }
  return bounds;
}

bool Simplifier::ProveNonNegative(const Linear& sum) const {
  return Least(sum, proof_depth_, 0) >= 0;
}

bool Simplifier::Prove(const Expr& condition) const {
  if (const std::optional<Linear> slack = Slack(condition)) return ProveNonNegative(*slack);
  return AsInteger(Simplify(condition)) == 1;
}

}  // namespace cinn_ir
