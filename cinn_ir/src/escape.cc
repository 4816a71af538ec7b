#include <cinn_ir/escape.h>
#include <fmt/core.h>

#include <boost/locale/utf.hpp>

namespace cinn_ir {
namespace {

bool IsSafe(char32_t c) {
  const bool control = c < 0x20 || (c >= 0x7f && c < 0xa0);
  const bool layout = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
  return !control && !layout;
}

/// Copies characters until `out` has `most` bytes, and returns the rest of `text`.
std::string_view AppendEscaped(std::string_view text, std::optional<char> quote, std::size_t most,
                               std::string& out) {
  while (!text.empty() && out.size() < most) {
    const std::string_view before = text;
    const std::optional<char32_t> c = TakeCodePoint(text);
    const std::string_view bytes = before.substr(0, before.size() - text.size());
    if (!c || !IsSafe(*c)) {
      for (const char byte : bytes)
        out += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
      continue;
    }
    if (quote && (bytes[0] == *quote || bytes[0] == '\\')) out += '\\';
    out += bytes;
  }
  return text;
}

}  // namespace

std::optional<char32_t> TakeCodePoint(std::string_view& text) {
  namespace utf = boost::locale::utf;
  const char* next = text.data();
  const utf::code_point c = utf::utf_traits<char>::decode(next, text.data() + text.size());
  const bool valid = c != utf::illegal && c != utf::incomplete;
  text.remove_prefix(valid ? next - text.data() : 1);
  return valid ? std::optional<char32_t>(c) : std::nullopt;
}

std::string Printable(std::string_view text) { return Excerpt(text, std::string::npos); }

std::string Quote(std::string_view text, char quote) {
  std::string out(1, quote);
  AppendEscaped(text, quote, std::string::npos, out);
  return out += quote;
}

std::string Excerpt(std::string_view text, std::size_t most) {
  std::string out;
  if (!AppendEscaped(text, std::nullopt, most, out).empty()) out += "...";
  return out;
}

}  // namespace cinn_ir
