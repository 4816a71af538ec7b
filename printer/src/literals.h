// Numbers as text, in both directions.
#pragma once

#include <cinn_ir/expr.h>

#include <optional>
#include <string>
#include <string_view>

namespace cinn_ir::text {

/// The literal that a number token spells. Its suffix gives its type, unless one is stated.
/// Throws BuildError if it is malformed or out of range.
Expr ReadNumber(std::string_view spelling, bool negative, std::optional<Type> stated);

/// The shortest digits that read back as `value` in `type`, with a point or an exponent and with
/// `f` where that type needs it; or `inf`, `-inf` or `nan`.
std::string FloatDigits(Type type, double value);
/// The same into `out`, which has room for kLongestFloat bytes. It returns their number.
std::size_t WriteFloatDigits(Type type, double value, char* out);
inline constexpr std::size_t kLongestFloat = 32;

/// What an attribute value without quotes stands for: a bool, a number, or else the text itself.
Attr ReadBareAttr(std::string_view text);

}  // namespace cinn_ir::text
