// Integer expressions as sums, the form in which indices are compared and simplified.
#pragma once

#include <cinn_ir/expr_queries.h>
#include <cinn_ir/pool_vector.h>

#include <cstdint>
#include <optional>

namespace cinn_ir {

/// `constant + factor * atom + ...`. An atom is a variable, or anything else that is no sum.
struct Linear {
  struct Term {
    Expr atom;
    std::int64_t factor;
  };

  Linear(std::int64_t value = 0) : constant(value) {}
  static Linear Atom(Expr atom);

  /// Adds `scale * other`. Equal atoms merge, unless they call something impure.
  Linear& Add(const Linear& other, std::int64_t scale = 1);
  Linear& AddTerm(const Expr& atom, std::int64_t factor);
  std::int64_t FactorOf(const Expr& atom) const;
  std::optional<std::int64_t> AsConstant() const;
  /// Large factors first and the constant last, in `type` if the numbers fit it and else in int64.
  /// Throws LimitError if `overflowed`.
  Expr ToExpr(Type type) const;

  friend Linear operator+(Linear a, const Linear& b) { return std::move(a.Add(b)); }
  friend Linear operator-(Linear a, const Linear& b) { return std::move(a.Add(b, -1)); }

  PoolVector<Term> terms;
  std::int64_t constant;
  bool overflowed = false;  ///< A number left int64, so the sum means nothing.
};

}  // namespace cinn_ir
