// Integer expressions as sums, the form in which indices are compared and simplified.
#pragma once

#include <cinn_ir/expr.h>
#include <cinn_ir/function_ref.h>
#include <cinn_ir/pool_vector.h>

#include <cstdint>
#include <optional>
#include <vector>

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

/// The value of an integer or bool literal that fits int64.
std::optional<std::int64_t> AsInteger(const Expr& expr);

/// Exact structural equality, quick on unequal expressions.
bool SameExpr(const Expr& a, const Expr& b);

/// Whether `test` holds for some node of `expr`. Linear on a DAG.
bool AnyNode(const Expr& expr, FunctionRef<bool(const Node&)> test);
bool Mentions(const Expr& expr, const Var& var);
bool HasImpureCall(const Expr& expr);

/// Whether `expr` obeys the laws of the integers: an int32, an int64, or arithmetic on the untyped
/// variables of a dump.
bool IsIndexLike(const Expr& expr);

/// Appends the operands of nested `and`s, or of nested `or`s under a `not`.
void AppendConjuncts(const Expr& condition, std::vector<Expr>& conjuncts);

}  // namespace cinn_ir
