// The operators on data, and the few laws of them that a proof may use.
#pragma once

#include <cinn_ir/scalar.h>

#include <optional>
#include <span>

namespace cinn_ir::proving {

/// `kind` is a binary operator other than kSub, or one of these:
/// - kMinus, kNot, kSelect, kCast (to `type`) or kCall (of the pure `callee`, which gives `type`);
/// - kLoad, an element of the input `array` at indices that depend on data;
/// - kIndirectLoad, an element of the Constant `table` at an offset;
/// - kRamp, its first operand, which traps unless it is from 0 up to the second.
struct Operator {
  Kind kind = Kind::kAdd;
  Type type = {};
  Name callee = {};
  Expr table = {};
  int array = -1;

  bool operator==(const Operator& other) const;
};

inline constexpr Kind kInRange = Kind::kRamp;

/// Whether a chain of `kind` is a reduction, whose terms may be regrouped.
constexpr bool IsChain(Kind kind) {
  return kind == Kind::kAdd || kind == Kind::kMul || kind == Kind::kMin || kind == Kind::kMax ||
         kind == Kind::kAnd || kind == Kind::kOr;
}
/// Whether a term that comes twice in such a chain counts once.
constexpr bool IsIdempotent(Kind kind) { return kind != Kind::kAdd && kind != Kind::kMul; }
/// Whether regrouping a chain of this type keeps the bits.
constexpr bool RegroupsExactly(Type type) { return type.is_integer() || type.is_bool(); }

/// Whether swapping the operands keeps the bits of a result of type `type`.
bool Commutes(Kind kind, Type type);

/// Whether `value` changes nothing in a chain, the sign of a zero and NaNs aside.
bool IsNeutral(Kind kind, const detail::Value& value);
/// Whether `x op value` has the bits of every x of type `type`.
bool IsIdentity(Kind kind, const detail::Value& value, Type type);
/// Such a value, if there is one.
std::optional<detail::Value> IdentityOf(Kind kind, Type type);
/// Whether `x op value` is `value` for every x of type `type`.
bool Absorbs(Kind kind, const detail::Value& value, Type type);

/// All NaNs are one.
bool SameValue(const detail::Value& a, const detail::Value& b);

/// Throws RunError on a trap, or with kCannotRun if the operator has no known meaning.
detail::Value Compute(const Operator& op, std::span<const detail::Value> operands);
/// Nothing where Compute throws.
std::optional<detail::Value> Fold(const Operator& op, std::span<const detail::Value> operands);

}  // namespace cinn_ir::proving
