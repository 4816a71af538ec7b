#include "indices.h"

#include <cinn_ir/relation.h>
#include <cinn_ir/rewriter.h>
#include <cinn_ir/stack.h>
#include <cinn_ir/traverse.h>

#include <algorithm>
#include <numeric>

namespace cinn_ir::proving {
namespace {

using Factors = std::vector<Expr>;

Factors FactorsOf(Expr atom) {
  Factors factors;
  while (atom.Is<Mul>()) {
    factors.push_back(AsBinary(atom)->b);
    atom = Expr(AsBinary(atom)->a);
  }
  factors.push_back(atom);
  return factors;
}

/// In one order, so that equal products are equal nodes.
Linear Monomial(Factors factors) {
  if (factors.empty()) return 1;
  std::ranges::sort(factors, {}, [](const Expr& factor) { return factor.header()->hash; });
  return Linear::Atom(std::accumulate(factors.begin() + 1, factors.end(), factors[0], Times));
}

Linear Multiply(const Linear& a, const Linear& b) {
  constexpr std::size_t kMostTerms = 256;
  if (a.terms.size() * b.terms.size() > kMostTerms) throw Undecided("an index is too large");
  Linear product = Linear().Add(b, a.constant);
  for (const auto& [left, scale] : a.terms) {
    Linear row = Linear().Add(Linear::Atom(left), b.constant);
    for (const auto& [right, factor] : b.terms) {
      Factors factors = FactorsOf(left);
      std::ranges::copy(FactorsOf(right), std::back_inserter(factors));
      row.Add(Monomial(factors), factor);
    }
    product.Add(row, scale);
  }
  return product;
}

std::optional<Factors> Without(Factors factors, const Factors& some) {
  for (const Expr& one : some) {
    const auto found =
        std::ranges::find_if(factors, [&](const Expr& factor) { return SameExpr(factor, one); });
    if (found == factors.end()) return std::nullopt;
    factors.erase(found);
  }
  return factors;
}

/// `x / n * n + x % n` is `x`.
Linear JoinRemainders(Linear sum, const Simplifier& known) {
  for (const auto& [atom, factor] : sum.terms) {
    if (!atom.Is<FloorMod>() || !IsNonlinearNode(atom)) continue;
    const BinaryOp& op = *AsBinary(atom);
    const Linear rounded = Multiply(Linear::Atom(Quotient(op.a, op.b)), known.Linearize(op.b));
    Linear joined = sum;
    joined.AddTerm(atom, -factor).Add(rounded, -factor);
    if (joined.terms.size() + rounded.terms.size() >= sum.terms.size()) continue;
    return JoinRemainders(joined.Add(known.Linearize(op.a), factor), known);
  }
  return sum;
}

Expr DivideBySize(bool wants_quotient, const Linear& dividend, const Linear& divisor,
                  const Simplifier& known) {
  const Expr whole = dividend.ToExpr(kInt64);
  const Expr by = divisor.ToExpr(kInt64);
  if (!known.ProveNonNegative(divisor)) return (wants_quotient ? Quotient : Remainder)(whole, by);
  std::int64_t unit = divisor.constant;
  for (const Linear::Term& term : divisor.terms) unit = std::gcd(unit, term.factor);
  if (unit > 1) {
    Linear smaller = divisor.constant / unit;
    for (const auto& [atom, factor] : divisor.terms) smaller.AddTerm(atom, factor / unit);
    const Expr part =
        DivideBySize(wants_quotient, known.Linearize(Quotient(whole, Int(unit))), smaller, known);
    return wants_quotient ? part : Plus(Times(part, Int(unit)), Remainder(whole, Int(unit)));
  }
  const auto [quotient, rest] = DivideTerms(dividend, divisor);
  for (const int shift : {0, -1, 1}) {
    const Linear left = Linear(rest).Add(divisor, -shift);
    if (known.ProveNonNegative(left) && known.ProveNonNegative(divisor - left - 1)) {
      return (wants_quotient ? quotient + shift : left).ToExpr(kInt64);
    }
  }
  return (wants_quotient ? Quotient : Remainder)(whole, by);
}

Node MultiplyOut(const Node& node, const Simplifier& known) {
  const BinaryOp* op = AsBinary(node);
  Kind kind = node.kind();
  if ((kind == Kind::kAdd || kind == Kind::kSub) && IsNonlinear(Downcast<Expr>(node))) {
    return JoinRemainders(known.Linearize(Downcast<Expr>(node)), known).ToExpr(kInt64);
  }
  if (kind != Kind::kDiv && kind != Kind::kMod && !IsNonlinearNode(node)) return node;
  const Linear a = known.Linearize(op->a);
  const Linear b = known.Linearize(op->b);
  if (kind == Kind::kMul) return Multiply(a, b).ToExpr(kInt64);
  if (kind == Kind::kDiv || kind == Kind::kMod) {
    if (!known.ProveNonNegative(a) || !known.ProveNonNegative(b)) return node;
    kind = kind == Kind::kDiv ? Kind::kFloorDiv : Kind::kFloorMod;
  }
  if (b.terms.empty()) return MakeBinary(kind, op->a, op->b);
  return DivideBySize(kind == Kind::kFloorDiv, a, b, known);
}

}  // namespace

Expr ProductOf(const std::vector<Expr>& factors) {
  return std::accumulate(factors.begin(), factors.end(), Int(1), Times);
}

Expr InRange(const Expr& value, const Expr& begin, const Expr& end) {
  return Make(And{Make(LE{begin, value}), Make(LT{value, end})});
}

bool IsNonlinear(const Expr& expr) {
  return AnyNode(expr, [](const Node& node) { return IsNonlinearNode(node); });
}

std::pair<Linear, Linear> DivideTerms(const Linear& sum, const Linear& divisor) {
  const Linear::Term& leading = *std::ranges::max_element(
      divisor.terms, {}, [](const Linear::Term& term) { return FactorsOf(term.atom).size(); });
  Linear quotient;
  Linear rest = sum;
  constexpr int kMostRounds = 32;
  for (int round = 0; round < kMostRounds; ++round) {
    std::optional<Linear> part;
    for (const auto& [atom, factor] : rest.terms) {
      const std::optional<Factors> others = Without(FactorsOf(atom), FactorsOf(leading.atom));
      if (!others || factor % leading.factor != 0) continue;
      part = Linear().Add(Monomial(*others), factor / leading.factor);
      break;
    }
    if (!part) break;
    quotient.Add(*part);
    rest.Add(Multiply(*part, divisor), -1);
  }
  return {quotient, rest};
}

Expr Tidy(const Expr& expr, const Simplifier& known) {
  if (expr.Is<IntImm>()) return expr;
  const bool needs_more = AnyNode(expr, [](const Node& node) {
    return node.Is<Div>() || node.Is<Mod>() || IsNonlinearNode(node);
  });
  if (!needs_more) return known.Simplify(expr);
  return known.Simplify(
      Downcast<Expr>(Rewrite(expr, [&](const Node& node) { return MultiplyOut(node, known); })));
}

void BindRange(Simplifier& known, const Var& var, const Expr& begin, const Expr& end) {
  known.Bind(var, begin, end);
  for (const Expr* bound : {&begin, &end}) {
    if (!bound->defined()) continue;
    AnyNode(*bound, [&](const Node& node) {
      const auto* quotient = node.As<FloorDiv>();
      if (quotient == nullptr || AsInteger(quotient->b).value_or(0) <= 0) return false;
      const Expr rounded = Times(Downcast<Expr>(node), quotient->b);
      known.Assume(InRange(quotient->a, rounded, Plus(rounded, quotient->b)));
      return false;
    });
  }
}

Expr ProductsByCases(const Expr& expr, const Simplifier& known) {
  if (!IsNonlinear(expr)) return expr;
  return Downcast<Expr>(Rewrite(expr, [&](const Node& node) -> Node {
    if (!node.Is<Mul>() || !IsNonlinearNode(node)) return node;
    const Factors factors = FactorsOf(Downcast<Expr>(node));
    for (const Expr& factor : factors) {
      const Interval range = known.Bounds(factor);
      if (!range.is_bounded() || range.max >= range.min + kMostCases) continue;
      const Expr rest = Monomial(*Without(factors, {factor})).ToExpr(kInt64);
      Expr cases = Times(rest, Int(range.max));
      for (std::int64_t value = range.max; value-- > range.min;) {
        cases = Make(Select{Make(LE{factor, Int(value)}), Times(rest, Int(value)), cases});
      }
      return cases;
    }
    return node;
  }));
}

Expr Replace(const Expr& expr, const std::vector<std::pair<Var, Expr>>& values) {
  if (IsLeaf(expr.kind())) {
    for (const auto& [var, value] : values) {
      if (var.SameAs(expr)) return value;
    }
    return expr;
  }
  return Downcast<Expr>(WithStack([&] {
    return MapChildren(expr, [&](const Node& child, Role /*role*/) -> Node {
      return Replace(Downcast<Expr>(child), values);
    });
  }));
}

}  // namespace cinn_ir::proving
