#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace cinn_ir {

/// Takes one character off the front of `text`. If that is not UTF-8, it takes one byte and
/// returns nothing.
std::optional<char32_t> TakeCodePoint(std::string_view& text);

/// `text` with control characters, direction overrides and bytes that are not UTF-8 as `\xNN`, so
/// that it is safe on a terminal.
std::string Printable(std::string_view text);

/// The same between two `quote` marks, with those and backslashes escaped.
std::string Quote(std::string_view text, char quote = '"');

/// Printable, cut to about `most` bytes with "..." at the end.
std::string Excerpt(std::string_view text, std::size_t most = 80);

}  // namespace cinn_ir
