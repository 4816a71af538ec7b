#include "operators.h"

#include <cinn_ir/callee.h>
#include <cinn_ir/linear.h>
#include <fmt/core.h>

#include <cmath>

namespace cinn_ir::proving {

using detail::Convert;
using detail::Value;

bool Operator::operator==(const Operator& other) const {
  return kind == other.kind && type == other.type && callee == other.callee &&
         array == other.array && (kind != Kind::kIndirectLoad || SameExpr(table, other.table));
}

bool Commutes(Kind kind, Type type) {
  if (kind == Kind::kMin || kind == Kind::kMax) return RegroupsExactly(type);
  return IsChain(kind) || kind == Kind::kEQ || kind == Kind::kNE;
}

bool IsNeutral(Kind kind, const Value& value) {
  const Value neutral = detail::EmptyReduction(kind, value.type);
  return value.type.is_float() ? value.real == neutral.real : value.integer == neutral.integer;
}

bool IsIdentity(Kind kind, const Value& value, Type type) {
  // A literal may widen what it meets.
  if (type.is_unknown()) return false;
  if (kind == Kind::kDiv || kind == Kind::kMul) return IsNeutral(Kind::kMul, value);
  if (!IsChain(kind) || !IsNeutral(kind, value)) return false;
  return RegroupsExactly(type) ||
         (kind == Kind::kAdd && value.type.is_float() && std::signbit(value.real));
}

std::optional<Value> IdentityOf(Kind kind, Type type) {
  if (!type.is_plain()) return std::nullopt;
  Value value = detail::EmptyReduction(kind, type);
  if (kind == Kind::kAdd && type.is_float()) value.real = -0.0;
  return IsIdentity(kind, value, type) ? std::optional(value) : std::nullopt;
}

bool Absorbs(Kind kind, const Value& value, Type type) {
  if (!RegroupsExactly(type)) return false;
  if (kind == Kind::kOr) return value.integer != 0;
  return (kind == Kind::kMul || kind == Kind::kAnd) && value.integer == 0;
}

bool SameValue(const Value& a, const Value& b) { return a.type == b.type && a.Bits() == b.Bits(); }

Value Compute(const Operator& op, std::span<const Value> operands) {
  const auto truth = [](bool holds) { return Value{kBool, holds ? 1 : 0}; };
  const auto in_range = [&](std::int64_t count) {
    if (operands[0].integer >= 0 && operands[0].integer < count) return operands[0].integer;
    throw RunError(RunFault::kOutOfRange, fmt::format("out-of-range index {} in a dimension of {}",
                                                      operands[0].integer, count));
  };
  switch (op.kind) {
    case Kind::kMinus:
      if (operands[0].type.is_float()) {
        return Convert({kFloat64, 0, -operands[0].real}, operands[0].type);
      }
      return Operate(Kind::kSub, {operands[0].type}, operands[0], false);
    case Kind::kNot:
      return truth(operands[0].integer == 0);
    case Kind::kAnd:
      return truth(operands[0].integer != 0 && operands[1].integer != 0);
    case Kind::kOr:
      return truth(operands[0].integer != 0 || operands[1].integer != 0);
    case Kind::kSelect:
      return operands[operands[0].integer != 0 ? 1 : 2];
    case Kind::kCast:
      return Convert(operands[0], op.type);
    case kInRange:
      return {operands[0].type, in_range(operands[1].integer)};
    case Kind::kIndirectLoad: {
      const Constant& table = *op.table.As<Constant>();
      return Value::Of(table.At(in_range(static_cast<std::int64_t>(table.size()))));
    }
    case Kind::kCall:
      if (BuiltinArity(op.callee) == operands.size()) {
        return CallMaths(op.callee.view(), operands);
      }
      [[fallthrough]];
    case Kind::kLoad:
      throw RunError(RunFault::kCannotRun, fmt::format("{} is unknown", op.callee.view()));
    default:
      return Operate(op.kind, operands[0], operands[1], false);
  }
}

std::optional<Value> Fold(const Operator& op, std::span<const Value> operands) {
  try {
    return Compute(op, operands);
  } catch (const RunError&) {
    return std::nullopt;
  }
}

}  // namespace cinn_ir::proving
