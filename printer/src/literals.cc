#include "literals.h"

#include <cinn_ir/error.h>
#include <cinn_ir/escape.h>
#include <cinn_ir/numbers.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace cinn_ir::text {
namespace {

struct Number {
  std::string_view spelling;
  bool negative;

  [[noreturn]] void Malformed() const {
    throw BuildError(fmt::format("{} is not a number", Excerpt(spelling)));
  }
  [[noreturn]] void OutOfRange(Type type, std::string_view hint = "") const {
    throw BuildError(fmt::format("{}{} is out of range for {}{}", negative ? "-" : "",
                                 Excerpt(spelling), type.ToString(), hint));
  }
};

template <class Real>
double ReadReal(const Number& number, std::string_view digits, Type type) {
  Real value = 0;
  const auto [stop, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (stop != digits.data() + digits.size()) number.Malformed();
  if (error != std::errc()) number.OutOfRange(type);
  return number.negative ? -value : value;
}

Expr ReadFloat(const Number& number, std::optional<Type> stated) {
  const std::string_view text = number.spelling;
  const bool single = (text.back() | 0x20) == 'f';
  const Type type = stated.value_or(single ? kFloat32 : kFloat64);
  if (!type.is_float())
    throw BuildError(
        fmt::format("{} is not an integer, as {} needs", Excerpt(text), type.ToString()));
  const double value = single ? ReadReal<float>(number, text.substr(0, text.size() - 1), type)
                              : ReadReal<double>(number, text, type);
  const double rounded = RoundToFloat(type, value);
  if (std::isinf(rounded) || (rounded == 0 && value != 0)) number.OutOfRange(type);
  return Expr::Float(type, rounded);
}

Type TypeOfSuffix(const Number& number, std::string_view suffix) {
  if (suffix.empty()) return kInt32;
  std::string lower(suffix);
  for (char& c : lower) c |= 0x20;
  if (lower == "ll" || lower == "l") return kInt64;
  if (lower == "ull" || lower == "ul") return kUInt64;
  if (lower != "u") number.Malformed();
  return kUInt32;
}

/// The float with the fewest digits that rounds to `value` in a 16-bit `type`.
float Shortest(Type type, double value) {
  for (int precision = 1;; ++precision) {
    char digits[kLongestFloat];
    const char* end =
        std::to_chars(digits, digits + sizeof(digits), value, std::chars_format::general, precision)
            .ptr;
    float shorter = 0;
    std::from_chars(digits, end, shorter);
    if (RoundToFloat(type, shorter) == value) return shorter;
  }
}

}  // namespace

Expr ReadNumber(std::string_view spelling, bool negative, std::optional<Type> stated) {
  const Number number{spelling, negative};
  const bool hex = spelling.size() > 2 && (spelling[1] | 0x20) == 'x' && spelling[0] == '0';
  const char* const end = spelling.data() + spelling.size();
  std::uint64_t magnitude = 0;
  const auto [stop, error] =
      std::from_chars(spelling.data() + (hex ? 2 : 0), end, magnitude, hex ? 16 : 10);
  const bool fraction =
      stop != end && (*stop == '.' || (*stop | 0x20) == 'e' || (*stop | 0x20) == 'f');
  if (!hex && (fraction || (stated && stated->is_float()))) return ReadFloat(number, stated);
  if (error == std::errc::invalid_argument) number.Malformed();
  const Type written = TypeOfSuffix(number, {stop, end});
  const Type type = stated.value_or(written);
  if (type.is_float()) number.Malformed();
  const auto value = static_cast<std::int64_t>(negative ? 0 - magnitude : magnitude);
  const bool sign_kept = magnitude == 0 || (value < 0) == negative;
  if (error == std::errc() && type.is_int() && sign_kept && FitsSigned(type, value))
    return Make(IntImm{type, value});
  if (error == std::errc() && !type.is_int() && (!negative || magnitude == 0) &&
      FitsUnsigned(type, magnitude)) {
    return Make(UIntImm{type, magnitude});
  }
  number.OutOfRange(type, !stated && type == kInt32 && error == std::errc() && sign_kept
                              ? "; an int64 ends in ll"
                              : "");
}

std::size_t WriteFloatDigits(Type type, double value, char* out) {
  if (!std::isfinite(value))
    return std::string_view(std::isnan(value) ? "nan"
                            : value < 0       ? "-inf"
                                              : "inf")
        .copy(out, kLongestFloat);
  char* const limit = out + kLongestFloat;
  char* end = type == kFloat64 ? std::to_chars(out, limit, value).ptr
                               : std::to_chars(out, limit,
                                               type == kFloat32 ? static_cast<float>(value)
                                                                : Shortest(type, value))
                                     .ptr;
  if (std::none_of(out, end, [](char c) { return c == '.' || c == 'e'; }))
    end = std::copy_n(".0", 2, end);
  if (type != kFloat64) *end++ = 'f';
  return end - out;
}

std::string FloatDigits(Type type, double value) {
  char digits[kLongestFloat];
  return {digits, WriteFloatDigits(type, value, digits)};
}

Attr ReadBareAttr(std::string_view text) {
  if (text == "true" || text == "false") return text == "true";
  const char* const begin = std::to_address(text.begin());
  const char* const end = begin + text.size();
  // `007` stays text, so that no two different values read as one.
  if (std::int64_t integer = 0; std::from_chars(begin, end, integer).ptr == end) {
    return std::to_string(integer) == text ? Attr(integer) : Attr(std::string(text));
  }
  double real = 0;
  const auto [stop, error] = std::from_chars(begin, end, real);
  const bool as_printed =
      std::isfinite(real) || text == "inf" || text == "-inf" || text == "nan" || text == "-nan";
  if (stop == end && error == std::errc() && as_printed) return real;
  return std::string(text);
}

}  // namespace cinn_ir::text
