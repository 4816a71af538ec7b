// The model's index expressions: int64, simplified, and with products multiplied out.
#pragma once

#include <cinn_ir/simplifier.h>

#include <optional>
#include <utility>
#include <vector>

namespace cinn_ir::proving {

inline Expr Int(std::int64_t value) { return Expr::Int(kInt64, value); }
inline Expr Plus(const Expr& a, const Expr& b) { return MakeBinary(Kind::kAdd, a, b); }
inline Expr Less(const Expr& a, const Expr& b) { return MakeBinary(Kind::kSub, a, b); }
inline Expr Times(const Expr& a, const Expr& b) { return MakeBinary(Kind::kMul, a, b); }
inline Expr Quotient(const Expr& a, const Expr& b) { return MakeBinary(Kind::kFloorDiv, a, b); }
inline Expr Remainder(const Expr& a, const Expr& b) { return MakeBinary(Kind::kFloorMod, a, b); }
Expr ProductOf(const std::vector<Expr>& factors);
/// `begin <= value < end`.
Expr InRange(const Expr& value, const Expr& begin, const Expr& end);

/// Whether IsNonlinearNode holds for some node of it.
bool IsNonlinear(const Expr& expr);

/// Simplify, which also floors divisions where it can, and cancels sizes: `(i * n + j) / n` is `i`
/// if j is in [0, n). A divisor is taken not to be zero.
Expr Tidy(const Expr& expr, const Simplifier& known);

/// Simplifier::Bind, which also tells what the quotients in the bounds are.
void BindRange(Simplifier& known, const Var& var, const Expr& begin, const Expr& end);

/// A quotient q and the rest `sum - q * divisor`, where q takes all the terms that it can.
std::pair<Linear, Linear> DivideTerms(const Linear& sum, const Linear& divisor);

/// A factor or a quotient with at most this many values can be taken case by case.
inline constexpr std::int64_t kMostCases = 8;
/// Makes a product affine where one factor has few values, by a case for each.
Expr ProductsByCases(const Expr& expr, const Simplifier& known);

/// Replaces variables. Index expressions define none, so nothing can be captured.
Expr Replace(const Expr& expr, const std::vector<std::pair<Var, Expr>>& values);

}  // namespace cinn_ir::proving
