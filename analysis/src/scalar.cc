#include <cinn_ir/numbers.h>
#include <cinn_ir/scalar.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "saturating.h"

namespace cinn_ir::detail {
namespace {

__extension__ using Wide = __int128;

Wide Exact(const Value& value) {
  return value.type == kUInt64 ? Wide{static_cast<std::uint64_t>(value.integer)}
                               : Wide{value.integer};
}

Value Wrapped(Type type, Wide exact) {
  if (type == kBool) return {type, exact != 0 ? 1 : 0};
  const int spare = 64 - type.bits();
  const std::uint64_t high = static_cast<std::uint64_t>(exact) << spare;
  return {type, type.is_int() ? static_cast<std::int64_t>(high) >> spare
                              : static_cast<std::int64_t>(high >> spare)};
}

Value Real(Type type, double value) { return {type, 0, RoundToFloat(type, value)}; }

/// Keeps 53 bits, the last of them sticky, so that rounding to a narrower float rounds only once.
double RoundToOdd(Wide exact) {
  const auto size = static_cast<std::uint64_t>(exact < 0 ? -exact : exact);
  const int extra = std::max(0, 11 - std::countl_zero(size));
  const std::uint64_t kept = size >> extra | ((size >> extra) << extra != size ? 1 : 0);
  return std::ldexp(static_cast<double>(kept), extra) * (exact < 0 ? -1 : 1);
}

template <class T>
bool Compare(Kind kind, T a, T b) {
  switch (kind) {
    case Kind::kEQ:
      return a == b;
    case Kind::kNE:
      return a != b;
    case Kind::kLT:
      return a < b;
    case Kind::kLE:
      return a <= b;
    case Kind::kGT:
      return a > b;
    default:
      return a >= b;
  }
}

double OperateOnReals(Kind kind, double a, double b) {
  switch (kind) {
    case Kind::kAdd:
      return a + b;
    case Kind::kSub:
      return a - b;
    case Kind::kMul:
      return a * b;
    case Kind::kMod:
      return std::fmod(a, b);
    case Kind::kFloorDiv:
      return std::floor(a / b);
    case Kind::kFloorMod:
      return a - std::floor(a / b) * b;
    case Kind::kMin:
      return a < b ? a : b;
    case Kind::kMax:
      return a > b ? a : b;
    default:
      return a / b;
  }
}

Wide OperateOnIntegers(Kind kind, Wide a, Wide b) {
  switch (kind) {
    case Kind::kAdd:
      return a + b;
    case Kind::kSub:
      return a - b;
    case Kind::kMul: {
      Wide product = 0;
      __builtin_mul_overflow(a, b, &product);  // The low bits are right even if it overflows.
      return product;
    }
    case Kind::kMin:
      return std::min(a, b);
    case Kind::kMax:
      return std::max(a, b);
    default:
      if (b == 0) throw RunError(RunFault::kDivisionByZero, "integer division by zero");
      const Wide quotient = a / b - (Floors(kind) && a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
      return IsRemainder(kind) ? a - quotient * b : quotient;
  }
}

std::optional<Wide> IntegerMaths(std::string_view name, std::span<const Value> arguments) {
  const int bits = arguments[0].type.bits();
  const Wide a = Exact(arguments[0]);
  const Wide b = Exact(arguments.back());
  const std::uint64_t pattern = static_cast<std::uint64_t>(a) << (64 - bits);
  if (name == "abs" || name == "fabs") return a < 0 ? -a : a;
  if (name == "bitwise_not") return arguments[0].type == kBool ? 1 - a : ~a;
  if (name == "bitwise_and") return a & b;
  if (name == "bitwise_or") return a | b;
  if (name == "bitwise_xor") return a ^ b;
  if (name == "popc") return std::popcount(pattern);
  if (name == "clz") return std::min(std::countl_zero(pattern), bits);
  if (name != "left_shift" && name != "right_shift") return std::nullopt;
  if (b < 0 || b >= bits) {
    throw RunError(RunFault::kOverflow,
                   fmt::format("a shift of {} bits by {}", bits, arguments[1].ToString()));
  }
  return name == "left_shift" ? Wide{static_cast<std::uint64_t>(a) << b} : a >> b;
}

double RealMaths(std::string_view name, double a, double b) {
#define CINN_IR_UNARY(f)                           \
  {                                                \
    #f, [](double x, double) { return std::f(x); } \
  }
#define CINN_IR_BINARY(f)                               \
  {                                                     \
    #f, [](double x, double y) { return std::f(x, y); } \
  }
  // It is never freed, since another thread may be running while the process exits.
  static const auto& kFunctions = *new std::map<std::string_view, double (*)(double, double)>{
      CINN_IR_UNARY(abs),
      CINN_IR_UNARY(fabs),
      CINN_IR_UNARY(exp),
      CINN_IR_UNARY(exp2),
      CINN_IR_UNARY(expm1),
      CINN_IR_UNARY(log),
      CINN_IR_UNARY(log2),
      CINN_IR_UNARY(log10),
      CINN_IR_UNARY(log1p),
      CINN_IR_UNARY(sqrt),
      CINN_IR_UNARY(cbrt),
      CINN_IR_UNARY(sin),
      CINN_IR_UNARY(cos),
      CINN_IR_UNARY(tan),
      CINN_IR_UNARY(asin),
      CINN_IR_UNARY(acos),
      CINN_IR_UNARY(atan),
      CINN_IR_UNARY(sinh),
      CINN_IR_UNARY(cosh),
      CINN_IR_UNARY(tanh),
      CINN_IR_UNARY(asinh),
      CINN_IR_UNARY(acosh),
      CINN_IR_UNARY(atanh),
      CINN_IR_UNARY(erf),
      CINN_IR_UNARY(floor),
      CINN_IR_UNARY(ceil),
      CINN_IR_UNARY(round),
      CINN_IR_UNARY(rint),
      CINN_IR_UNARY(trunc),
      CINN_IR_BINARY(pow),
      CINN_IR_BINARY(atan2),
      CINN_IR_BINARY(fmod),
      CINN_IR_BINARY(remainder),
      {"rsqrt", [](double x, double) { return 1 / std::sqrt(x); }},
      {"sigmoid", [](double x, double) { return 1 / (1 + std::exp(-x)); }}};
#undef CINN_IR_UNARY
#undef CINN_IR_BINARY
  const auto found = kFunctions.find(name);
  if (found == kFunctions.end()) {
    throw RunError(RunFault::kCannotRun, fmt::format("{} is not defined on these types", name));
  }
  return found->second(a, b);
}

}  // namespace

Value Value::Of(const Expr& literal) {
  if (const auto* integer = literal.As<IntImm>()) return {integer->type, integer->value};
  if (const auto* real = literal.As<FloatImm>()) return {real->type, 0, real->value};
  if (const auto* natural = literal.As<UIntImm>()) return Wrapped(natural->type, natural->value);
  throw RunError(RunFault::kCannotRun, "a number was expected");
}

Value Value::FromBits(Type type, std::uint64_t bits) {
  return type.is_float() ? Value{type, 0, DecodeFloat(type, bits)} : Wrapped(type, bits);
}

std::uint64_t Value::Bits() const {
  return type.is_float() ? EncodeFloat(type, real) : static_cast<std::uint64_t>(integer);
}

Expr Value::ToLiteral() const {
  if (!type.is_plain())
    throw RunError(RunFault::kCannotRun, "only numbers can be passed to a callee");
  if (type.is_float()) return Expr::Float(type, real);
  return type.is_int() ? Expr::Int(type, integer) : Expr::UInt(type, Bits());
}

std::string Value::ToString() const {
  if (type == kBool) return integer != 0 ? "true" : "false";
  if (!type.is_float()) return type.is_int() ? std::to_string(integer) : std::to_string(Bits());
  const std::string text =
      type == kFloat64 ? fmt::format("{}", real) : fmt::format("{}", static_cast<float>(real));
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

Value Convert(const Value& value, Type type) {
  if (value.type == type || type.is_unknown()) return value;
  if (value.storage != 0 && !type.is_plain()) return {type, value.integer, 0, value.storage};
  if (!type.is_plain() || !value.type.is_plain()) {
    throw RunError(RunFault::kCannotRun,
                   fmt::format("cannot convert {} to {}", value.type.ToString(), type.ToString()));
  }
  if (!value.type.is_float()) {
    if (type == kFloat64) return Real(type, static_cast<double>(Exact(value)));
    return type.is_float() ? Real(type, RoundToOdd(Exact(value))) : Wrapped(type, Exact(value));
  }
  if (type.is_float()) return Real(type, value.real);
  if (type == kBool) return {type, value.real != 0 ? 1 : 0};
  if (std::isnan(value.real)) return {type};
  const Wide limit = Wide{1} << (type.bits() - (type.is_int() ? 1 : 0));
  const auto whole = static_cast<Wide>(std::clamp(value.real, -0x1p65, 0x1p65));
  return Wrapped(type, std::clamp(whole, type.is_int() ? -limit : 0, limit - 1));
}

Value Operate(Kind kind, const Value& a, const Value& b, bool is_index) {
  if (a.type != b.type) {
    const Type type = CommonType(a.type, b.type).value_or(kVoid);
    return Operate(kind, Convert(a, type), Convert(b, type), is_index);
  }
  if (!a.type.is_plain())
    throw RunError(RunFault::kCannotRun, "arithmetic on " + a.type.ToString());
  if (IsComparison(kind)) {
    const bool holds =
        a.type.is_float() ? Compare(kind, a.real, b.real) : Compare(kind, Exact(a), Exact(b));
    return {kBool, holds ? 1 : 0};
  }
  if (a.type.is_float()) return Real(a.type, OperateOnReals(kind, a.real, b.real));
  const Wide exact = OperateOnIntegers(kind, Exact(a), Exact(b));
  const Value result = Wrapped(a.type, exact);
  if (is_index && Exact(result) != exact) {
    throw RunError(RunFault::kOverflow,
                   fmt::format("the {} of {} and {} overflows {}", KindName(kind), a.ToString(),
                               b.ToString(), a.type.ToString()));
  }
  return result;
}

Value EmptyReduction(Kind combiner, Type type) {
  double value = combiner == Kind::kMul || combiner == Kind::kDiv || combiner == Kind::kAnd ? 1 : 0;
  if (combiner == Kind::kMax) value = type == kBool ? 0 : -HUGE_VAL;
  if (combiner == Kind::kMin) value = HUGE_VAL;
  return Convert({kFloat64, 0, value}, type);
}

Value CallMaths(std::string_view name, std::span<const Value> arguments) {
  Type type = arguments[0].type;
  for (const Value& argument : arguments) type = CommonType(type, argument.type).value_or(type);
  if (type.is_integer() || type == kBool) {
    if (const std::optional<Wide> result = IntegerMaths(name, arguments))
      return Wrapped(type, *result);
  }
  const auto real = [&](std::size_t i) {
    return Convert(arguments[std::min(i, arguments.size() - 1)], kFloat64).real;
  };
  if (name == "isnan") return {kBool, std::isnan(real(0)) ? 1 : 0};
  if (name == "isinf") return {kBool, std::isinf(real(0)) ? 1 : 0};
  if (name == "isfinite") return {kBool, std::isfinite(real(0)) ? 1 : 0};
  if (name == "fma" && type == kFloat32) {
    return Real(type, std::fmaf(static_cast<float>(real(0)), static_cast<float>(real(1)),
                                static_cast<float>(real(2))));
  }
  const double result =
      name == "fma" ? std::fma(real(0), real(1), real(2)) : RealMaths(name, real(0), real(1));
  return Convert(Real(kFloat64, result), type);
}

}  // namespace cinn_ir::detail
