// The small questions that every analysis puts to an expression.
#pragma once

#include <cinn_ir/expr.h>
#include <cinn_ir/function_ref.h>

#include <cstdint>
#include <optional>
#include <vector>

namespace cinn_ir {

/// The value of an integer or bool literal that fits int64.
inline std::optional<std::int64_t> AsInteger(const Expr& expr) {
  if (const auto* integer = expr.As<IntImm>()) return integer->value;
  const auto* natural = expr.As<UIntImm>();
  if (natural == nullptr || natural->value > INT64_MAX) return std::nullopt;
  return static_cast<std::int64_t>(natural->value);
}

/// Exact structural equality, quick on unequal expressions.
bool SameExpr(const Expr& a, const Expr& b);

/// Whether `test` holds for some node of `expr`. Linear on a DAG.
bool AnyNode(const Expr& expr, FunctionRef<bool(const Node&)> test);
bool Mentions(const Expr& expr, const Var& var);
bool HasImpureCall(const Expr& expr);

/// Whether `expr` obeys the laws of the integers: an int32, an int64, or arithmetic on the untyped
/// variables of a dump.
bool IsIndexLike(const Expr& expr);

/// Whether `kind` is one of the two quotients or the two remainders.
constexpr bool IsDivision(Kind kind) { return kind >= Kind::kDiv && kind <= Kind::kFloorMod; }

/// Whether `node` itself divides by anything but an integer literal other than 0.
inline bool MayDivideByZero(const Node& node) {
  return IsDivision(node.kind()) && AsInteger(AsBinary(node)->b).value_or(0) == 0;
}

/// Whether a variable of type `holder` may be too narrow for a value of type `source`. Verify lets
/// an unsigned variable take a signed value, and a Reduce's axis a wider one.
inline bool MayNotHold(Type holder, Type source) {
  return !holder.is_unknown() && !source.is_unknown() &&
         (CommonType(holder, source) != holder || (holder.is_uint() && source.is_int()));
}

/// The type in which a loop counts: that of `var`, or else of its two operands. It may be unknown.
inline Type CounterType(const Var& var, Type first, Type second) {
  if (var.type().is_integer()) return var.type();
  const Type common = CommonType(first, second).value_or(kUnknownType);
  return common.is_integer() ? common : kUnknownType;
}

/// Whether `node` itself multiplies by something that is no literal, or divides by no positive one.
bool IsNonlinearNode(const Node& node);

/// Appends the operands of nested `and`s, or of nested `or`s under a `not`.
void AppendConjuncts(const Expr& condition, std::vector<Expr>& conjuncts);

/// `value`, cast if both types are known and differ.
inline Expr Converted(Expr value, Type type) {
  if (value.type() == type || value.type().is_unknown() || type.is_unknown()) return value;
  return Make(Cast{type, std::move(value)});
}

namespace detail {

/// Whether a walk should remember `node`, lest a DAG be read as its tree.
inline bool MayRepeat(const Node& node) {
  return node.header()->heavy() && node.header()->shared();
}

}  // namespace detail
}  // namespace cinn_ir
