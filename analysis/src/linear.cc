#include <cinn_ir/error.h>
#include <cinn_ir/linear.h>
#include <cinn_ir/numbers.h>

#include <algorithm>
#include <limits>

namespace cinn_ir {
namespace {

constexpr std::size_t kUsualTerms = 4;

/// The least int64 is left out, so that every number can be negated.
bool AddScaled(std::int64_t& total, std::int64_t value, std::int64_t scale) {
  return !__builtin_mul_overflow(value, scale, &value) &&
         !__builtin_add_overflow(total, value, &total) &&
         total != std::numeric_limits<std::int64_t>::min();
}

bool Mergeable(const Expr& a, const Expr& b) {
  return SameExpr(a, b) && (a.Is<VarNode>() || !HasImpureCall(a));
}

Expr Literal(Type type, std::int64_t value) {
  return Expr::Int(type.is_int() && FitsSigned(type, value) ? type
                   : FitsSigned(kInt32, value)              ? kInt32
                                                            : kInt64,
                   value);
}

}  // namespace

Linear Linear::Atom(Expr atom) {
  Linear sum;
  sum.terms.reserve(kUsualTerms);
  sum.terms.push_back({std::move(atom), 1});
  return sum;
}

Linear& Linear::AddTerm(const Expr& atom, std::int64_t factor) {
  const auto found = std::find_if(terms.begin(), terms.end(),
                                  [&](const Term& term) { return Mergeable(term.atom, atom); });
  if (found == terms.end()) {
    if (factor == 0 && !HasImpureCall(atom)) return *this;
    if (terms.empty()) terms.reserve(kUsualTerms);
    terms.push_back({atom, factor});
  } else if (!AddScaled(found->factor, factor, 1)) {
    overflowed = true;
  } else if (found->factor == 0) {
    terms.erase(found);
  }
  return *this;
}

Linear& Linear::Add(const Linear& other, std::int64_t scale) {
  overflowed |= other.overflowed || !AddScaled(constant, other.constant, scale);
  for (const Term& term : other.terms) {
    std::int64_t factor = 0;
    if (AddScaled(factor, term.factor, scale)) {
      AddTerm(term.atom, factor);
    } else {
      overflowed = true;
    }
  }
  return *this;
}

std::int64_t Linear::FactorOf(const Expr& atom) const {
  for (const Term& term : terms) {
    if (Mergeable(term.atom, atom)) return term.factor;
  }
  return 0;
}

std::optional<std::int64_t> Linear::AsConstant() const {
  return terms.empty() && !overflowed ? std::optional(constant) : std::nullopt;
}

Expr Linear::ToExpr(Type type) const {
  if (overflowed) throw LimitError("an index does not fit in 64 bits");
  if (terms.empty()) return Literal(type, constant);
  if (terms.size() == 1 && terms[0].factor == 1 && constant == 0) return terms[0].atom;
  PoolVector<Term> sorted = terms;
  // Calls with effects keep their order.
  if (std::none_of(terms.begin(), terms.end(),
                   [](const Term& term) { return HasImpureCall(term.atom); })) {
    const auto before = [](const Term& a, const Term& b) {
      if ((a.factor > 0) != (b.factor > 0)) return a.factor > 0;
      return std::abs(a.factor) > std::abs(b.factor);
    };
    for (auto at = sorted.begin(); at != sorted.end(); ++at) {
      std::rotate(std::upper_bound(sorted.begin(), at, *at, before), at, at + 1);
    }
  }
  Expr sum;
  std::int64_t rest = constant;
  if (sorted[0].factor < 0 && rest > 0) sum = Literal(type, std::exchange(rest, 0));
  for (const Term& term : sorted) {
    const std::int64_t size = std::abs(term.factor);
    Expr part = size == 1 ? term.atom : Expr(Make(Mul{term.atom, Literal(type, size)}));
    if (sum.defined()) {
      sum = MakeBinary(term.factor < 0 ? Kind::kSub : Kind::kAdd, sum, part);
    } else {
      sum = term.factor < 0 ? Expr(Make(Minus{part})) : part;
    }
  }
  if (rest == 0) return sum;
  return MakeBinary(rest < 0 ? Kind::kSub : Kind::kAdd, sum, Literal(type, std::abs(rest)));
}

}  // namespace cinn_ir
