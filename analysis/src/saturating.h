// Arithmetic on the ends of intervals, where the ends of int64 mean "unbounded".
#pragma once

#include <cinn_ir/simplifier.h>

#include <algorithm>
#include <cstdint>

namespace cinn_ir::detail {

inline constexpr std::int64_t kInfinity = Interval::kInfinity;

inline bool IsInfinite(std::int64_t value) { return value >= kInfinity || value <= -kInfinity; }

inline std::int64_t Times(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  if (a == 0 || b == 0) return 0;
  if (IsInfinite(a) || IsInfinite(b) || __builtin_mul_overflow(a, b, &product) ||
      IsInfinite(product)) {
    return (a < 0) != (b < 0) ? -kInfinity : kInfinity;
  }
  return product;
}

/// `a + b`, or `unbounded` if either is infinite or the sum overflows.
inline std::int64_t Plus(std::int64_t a, std::int64_t b, std::int64_t unbounded) {
  std::int64_t sum = 0;
  const bool lost = IsInfinite(a) || IsInfinite(b) || __builtin_add_overflow(a, b, &sum);
  return lost || IsInfinite(sum) ? unbounded : sum;
}

inline Interval Plus(Interval a, Interval b) {
  return {Plus(a.min, b.min, -kInfinity), Plus(a.max, b.max, kInfinity)};
}

inline Interval Times(Interval a, Interval b) {
  const auto [min, max] = std::minmax(
      {Times(a.min, b.min), Times(a.min, b.max), Times(a.max, b.min), Times(a.max, b.max)});
  return {min, max};
}

inline Interval Times(Interval a, std::int64_t b) {
  const auto [min, max] = std::minmax({Times(a.min, b), Times(a.max, b)});
  return {min, max};
}

/// Rounds down. The divisor is not zero.
inline std::int64_t FloorQuotient(std::int64_t a, std::int64_t b) {
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

constexpr bool IsQuotient(Kind kind) { return kind == Kind::kDiv || kind == Kind::kFloorDiv; }
constexpr bool IsRemainder(Kind kind) { return kind == Kind::kMod || kind == Kind::kFloorMod; }
constexpr bool Floors(Kind kind) { return kind == Kind::kFloorDiv || kind == Kind::kFloorMod; }
constexpr Kind QuotientFor(Kind kind) { return Floors(kind) ? Kind::kFloorDiv : Kind::kDiv; }

}  // namespace cinn_ir::detail
