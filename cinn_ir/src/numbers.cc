#include <cinn_ir/numbers.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace cinn_ir {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

/// A 16-bit float format.
struct Half {
  explicit Half(Type type)
      : fraction_bits(type.scalar() == Scalar::kFloat16 ? 10 : 7),
        bias((1 << (14 - fraction_bits)) - 1) {}

  /// The exponent of the lowest fraction bit at the size of `value`.
  int Quantum(double value) const { return std::max(std::ilogb(value), 1 - bias) - fraction_bits; }
  std::uint64_t infinity() const {
    return static_cast<std::uint64_t>(2 * bias + 1) << fraction_bits;
  }

  int fraction_bits;
  int bias;
};

constexpr std::uint64_t kHalfSign = 0x8000;

}  // namespace

bool FitsSigned(Type type, std::int64_t value) {
  if (type.bits() == 0) return false;
  const std::int64_t high = value >> (type.bits() - 1);
  return high == 0 || high == -1;
}

bool FitsUnsigned(Type type, std::uint64_t value) {
  return type.bits() > 0 && (value >> (type.bits() - 1)) <= 1;
}

double RoundToFloat(Type type, double value) {
  if (std::isnan(value)) return kNan;
  if (type.scalar() == Scalar::kFloat32) return static_cast<float>(value);
  if (type.scalar() == Scalar::kFloat64 || value == 0 || std::isinf(value)) return value;
  const Half half(type);
  const int quantum = half.Quantum(value);
  const double rounded = std::ldexp(std::nearbyint(std::ldexp(value, -quantum)), quantum);
  return std::ilogb(rounded) > half.bias ? std::copysign(kInfinity, value) : rounded;
}

std::uint64_t EncodeFloat(Type type, double value) {
  value = RoundToFloat(type, value);
  if (type.bits() == 64) return std::bit_cast<std::uint64_t>(value);
  if (type.bits() == 32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  const Half half(type);
  if (std::isnan(value)) return half.infinity() | 1U << (half.fraction_bits - 1);
  const std::uint64_t sign = std::signbit(value) ? kHalfSign : 0;
  if (std::isinf(value)) return sign | half.infinity();
  if (value == 0) return sign;
  const int quantum = half.Quantum(value);
  // A normal number's leading bit carries into the exponent field.
  const int exponent = quantum + half.fraction_bits + half.bias - 1;
  return sign | ((static_cast<std::uint64_t>(exponent) << half.fraction_bits) +
                 static_cast<std::uint64_t>(std::ldexp(std::abs(value), -quantum)));
}

double DecodeFloat(Type type, std::uint64_t bits) {
  if (type.bits() == 64) return std::bit_cast<double>(bits);
  if (type.bits() == 32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  const Half half(type);
  const std::uint64_t magnitude = bits & (kHalfSign - 1);
  if (magnitude > half.infinity()) return kNan;
  const int exponent = std::max(static_cast<int>(magnitude >> half.fraction_bits), 1);
  const auto significand = static_cast<double>(
      magnitude - (static_cast<std::uint64_t>(exponent - 1) << half.fraction_bits));
  const double value = magnitude == half.infinity()
                           ? kInfinity
                           : std::ldexp(significand, exponent - half.bias - half.fraction_bits);
  return (bits & kHalfSign) != 0 ? -value : value;
}

}  // namespace cinn_ir
