// Arithmetic on one number, at the true width of its type.
#pragma once

#include <cinn_ir/interpreter.h>

#include <cstdint>
#include <span>
#include <string>

namespace cinn_ir::detail {

/// A number, a bool or a pointer.
struct Value {
  Type type;
  std::int64_t integer = 0;  ///< Extended to 64 bits. For a pointer, its offset.
  double real = 0;
  /// Only for a pointer: one more than the number of what it points into.
  std::size_t storage = 0;

  static Value Of(const Expr& literal);
  static Value FromBits(Type type, std::uint64_t bits);
  std::uint64_t Bits() const;
  Expr ToLiteral() const;
  std::string ToString() const;
};

/// The type of one lane.
inline Type LaneType(Type type) { return Type(type.scalar()); }

/// Integers wrap. A float goes to an integer by truncation, and saturates; a NaN becomes 0.
Value Convert(const Value& value, Type type);

/// Any binary operator but `and` and `or`. If `is_index`, overflow is a fault and does not wrap.
Value Operate(Kind kind, const Value& a, const Value& b, bool is_index);

/// The operator with which a Reduce combines its terms.
constexpr Kind CombinerOf(ReduceOp op) {
  constexpr Kind kOperators[] = {Kind::kAdd, Kind::kSub, Kind::kMul, Kind::kDiv,
                                 Kind::kMax, Kind::kMin, Kind::kAnd, Kind::kOr};
  return kOperators[static_cast<int>(op)];
}

/// What a reduction by that operator gives if it has no init and no term.
Value EmptyReduction(Kind combiner, Type type);

Value CallMaths(std::string_view name, std::span<const Value> arguments);

}  // namespace cinn_ir::detail
