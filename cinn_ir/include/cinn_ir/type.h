#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cinn_ir {

/// Hashes depend on these values: append, never reorder.
enum class Scalar : std::uint8_t {
  kUnknown,
  kVoid,
  kHandle,
  kBool,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUInt8,
  kUInt16,
  kUInt32,
  kUInt64,
  kFloat16,
  kBFloat16,
  kFloat32,
  kFloat64,
  kNamed,
};

/// A scalar with lanes, or a named C++ type; either may be const and behind pointers.
class Type {
 public:
  static constexpr int kMaxLanes = 1 << 24;
  static constexpr int kMaxPointers = 3;

  constexpr Type() = default;
  constexpr explicit Type(Scalar scalar) : bits_(static_cast<std::uint32_t>(scalar)) {}

  /// An opaque type such as `cinn_buffer_t`. Its name is kept until the process ends.
  static Type Named(std::string_view name);
  /// The built-in type spelled `name`, such as `float32x4` or `int64_t`.
  static std::optional<Type> Builtin(std::string_view name);

  constexpr Scalar scalar() const { return static_cast<Scalar>(bits_ & kScalarMask); }
  constexpr int lanes() const {
    return is_named() ? 1 : static_cast<int>(bits_ >> kUpperShift) + 1;
  }
  constexpr int pointers() const { return static_cast<int>(bits_ >> kPointerShift) & kMaxPointers; }
  constexpr bool is_const() const { return (bits_ & kConstBit) != 0; }
  /// The width of one lane; 0 unless this is a number or a bool.
  int bits() const;
  /// The name of a named type, else empty.
  std::string_view name() const;

  constexpr bool is_unknown() const { return Within(Scalar::kUnknown, Scalar::kUnknown); }
  constexpr bool is_named() const { return scalar() == Scalar::kNamed; }
  constexpr bool is_bool() const { return Within(Scalar::kBool, Scalar::kBool); }
  constexpr bool is_int() const { return Within(Scalar::kInt8, Scalar::kInt64); }
  constexpr bool is_uint() const { return Within(Scalar::kUInt8, Scalar::kUInt64); }
  constexpr bool is_integer() const { return Within(Scalar::kInt8, Scalar::kUInt64); }
  constexpr bool is_float() const { return Within(Scalar::kFloat16, Scalar::kFloat64); }
  constexpr bool is_number() const { return Within(Scalar::kInt8, Scalar::kFloat64); }
  /// One number or one bool, not const: a type that a literal can have.
  constexpr bool is_plain() const { return bits_ <= kScalarMask && (is_number() || is_bool()); }

  Type WithLanes(std::int64_t lanes) const;
  Type Pointer() const;
  constexpr Type WithConst(bool is_const = true) const {
    return FromBits(is_const ? bits_ | kConstBit : bits_ & ~kConstBit);
  }
  /// What indexing gives: a pointer's target, or a vector's lane. Otherwise unknown.
  Type Element() const;

  std::string ToString() const;
  /// The same in every process.
  std::uint64_t Hash() const { return is_named() ? NamedHash() : bits_; }

  friend constexpr bool operator==(Type, Type) = default;

 private:
  static constexpr std::uint32_t kScalarMask = 31;
  static constexpr std::uint32_t kConstBit = 128;
  static constexpr int kPointerShift = 5;
  static constexpr int kUpperShift = 8;  // Lanes less one, or the index of a name.

  static constexpr Type FromBits(std::uint32_t bits) {
    Type type;
    type.bits_ = bits;
    return type;
  }
  constexpr bool Within(Scalar first, Scalar last) const {
    return pointers() == 0 && scalar() >= first && scalar() <= last;
  }
  std::uint64_t NamedHash() const;

  std::uint32_t bits_ = 0;
};

inline constexpr Type kUnknownType{Scalar::kUnknown};
inline constexpr Type kVoid{Scalar::kVoid};
inline constexpr Type kHandle{Scalar::kHandle};
inline constexpr Type kBool{Scalar::kBool};
inline constexpr Type kInt8{Scalar::kInt8};
inline constexpr Type kInt16{Scalar::kInt16};
inline constexpr Type kInt32{Scalar::kInt32};
inline constexpr Type kInt64{Scalar::kInt64};
inline constexpr Type kUInt8{Scalar::kUInt8};
inline constexpr Type kUInt16{Scalar::kUInt16};
inline constexpr Type kUInt32{Scalar::kUInt32};
inline constexpr Type kUInt64{Scalar::kUInt64};
inline constexpr Type kFloat16{Scalar::kFloat16};
inline constexpr Type kBFloat16{Scalar::kBFloat16};
inline constexpr Type kFloat32{Scalar::kFloat32};
inline constexpr Type kFloat64{Scalar::kFloat64};

/// The type in which two operands meet, or nothing if they cannot. Integers of two widths widen,
/// and `unknown` meets anything as `unknown`.
std::optional<Type> CommonType(Type a, Type b);

}  // namespace cinn_ir
