#include "lexer.h"

#include <cinn_ir/escape.h>
#include <fmt/core.h>

#include <array>
#include <bit>
#include <charconv>
#include <cstring>

namespace cinn_ir::text {
namespace {

enum class Class : std::uint8_t { kSpace, kLineEnd, kRare, kSingle, kLetter, kDigit, kDot };

constexpr std::array<Class, 256> kClasses = [] {
  std::array<Class, 256> classes = {};
  classes.fill(Class::kRare);
  for (const char c : std::string_view(" \t\f\v")) classes[c] = Class::kSpace;
  for (const char c : std::string_view("()[]{},+-*%:@?")) classes[c] = Class::kSingle;
  for (char c = 'a'; c <= 'z'; ++c) classes[c] = classes[c - 'a' + 'A'] = Class::kLetter;
  for (char c = '0'; c <= '9'; ++c) classes[c] = Class::kDigit;
  classes['_'] = Class::kLetter;
  classes['.'] = Class::kDot;
  classes['\n'] = classes['\r'] = Class::kLineEnd;
  return classes;
}();

Class ClassOf(char c) { return kClasses[static_cast<unsigned char>(c)]; }

const char* SkipIndent(const char* at, const char* end) {
  for (std::uint64_t chunk = 0; end - at >= 8; at += 8) {
    std::memcpy(&chunk, at, 8);
    chunk ^= 0x2020202020202020ULL;
    if (chunk != 0) return at + std::countr_zero(chunk) / 8;
  }
  return at;
}

/// How many of the 16 bytes from `at` on are ASCII that a name may hold. No branch depends on that.
std::size_t PlainNameLength(const char* at) {
  using Bytes [[gnu::vector_size(Words::kShort)]] = unsigned char;
  Bytes c;
  std::memcpy(&c, at, sizeof(c));
  const auto fits = ((c | 0x20) - 'a' < 26) | (c - '0' < 10) | (c == '_') | (c == '.');
  const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(fits);
  return (std::countr_one(low) + (low == UINT64_MAX ? std::countr_one(high) : 0)) / 8;
}

const char* SkipNumber(const char* at, const char* end) {
  const bool hex = end - at > 1 && (at[1] | 0x20) == 'x';
  for (++at; at < end; ++at) {
    if (ClassOf(*at) < Class::kLetter &&
        (hex || (*at != '+' && *at != '-') || (at[-1] | 0x20) != 'e'))
      break;
  }
  return at;
}

/// The length of the quoted text that starts `text`; 0 if its line ends first.
std::size_t QuotedLength(std::string_view text) {
  for (std::size_t i = 1; i < text.size() && ClassOf(text[i]) != Class::kLineEnd; ++i) {
    if (text[i] == text[0]) return i + 1;
    if (text[i] == '\\') ++i;
  }
  return 0;
}

}  // namespace

Lexer::Lexer(const SourceText& source, Span part, Words& words)
    : source_(source), text_(source.text().substr(0, part.end)), words_(words) {
  SkipTo(part.begin);
  token_.starts_line = true;
}

const char* Lexer::SkipComment(const char* at) {
  const std::string_view rest = From(at - text_.data());
  std::size_t length = 0;
  if (rest.starts_with("\xef\xbb\xbf")) {
    length = 3;  // Files that were joined have byte-order marks in the middle too.
  } else if (rest.starts_with("\xc2\xa0")) {
    length = 2;  // Text copied from a web page has no-break spaces.
  } else if (rest.starts_with("//")) {
    length = std::min(rest.find_first_of("\r\n"), rest.size());
  } else if (const std::size_t close =
                 rest.starts_with("/*") ? rest.find("*/", 2) : std::string_view::npos;
             close != std::string_view::npos) {
    length = close + 2;
    token_.starts_line |= rest.substr(0, length).find_first_of("\r\n") != std::string_view::npos;
  }
  return at + length;
}

inline void Lexer::Found(std::uint8_t kind, const char* at, const char* stop) {
  token_.kind = kind;
  token_.span = {static_cast<std::uint32_t>(at - text_.data()),
                 static_cast<std::uint32_t>(stop - text_.data())};
}

inline const char* Lexer::SkipBlanks(const char* at) {
  const char* const end = std::to_address(text_.end());
  while (at < end && ClassOf(*at) <= Class::kLineEnd) {
    if (ClassOf(*at++) == Class::kSpace) continue;
    token_.starts_line = true;
    // The processor does not read ahead into the next page of a mapped file.
    __builtin_prefetch(at + std::min<std::ptrdiff_t>(end - at, 1024));
    at = SkipIndent(at, end);
  }
  return at;
}

inline bool Lexer::ScanUsual(const char* at) {
  const Class first = at < std::to_address(text_.end()) ? ClassOf(*at) : Class::kRare;
  if (first == Class::kSingle) {
    Found(*at, at, at + 1);
  } else if (first == Class::kLetter) {
    ScanName(at);
  }
  return first == Class::kSingle || first == Class::kLetter;
}

// It only ends in calls, so a punctuation mark costs no saving of registers.
void Lexer::SkipTo(std::uint32_t offset) {
  token_.previous_end = offset;
  token_.starts_line = false;
  token_.quoted = false;
  const char* const at = SkipBlanks(text_.data() + offset);
  if (!ScanUsual(at)) ScanOther(at);
}

[[gnu::noinline]] void Lexer::ScanName(const char* at) {
  const char* const end = std::to_address(text_.end());
  const char* stop = at;
  std::size_t length = Words::kShort;
  for (; length == Words::kShort && end - stop >= std::ptrdiff_t{Words::kShort}; stop += length)
    length = PlainNameLength(stop);
  const bool is_plain = length < Words::kShort && *stop != ':' && (*stop & 0x80) == 0;
  if (!is_plain) stop = at + IdentifierLength({at, end});
  Found(kName, at, stop);
  const std::string_view text(at, stop);
  token_.word =
      is_plain && text.size() <= Words::kShort ? &words_.GetShort(text) : &words_.Get(text);
}

[[gnu::noinline]] void Lexer::ScanOther(const char* at) {
  const char* const end = std::to_address(text_.end());
  while (at < end) {
    const Class first = ClassOf(*at);
    if (first == Class::kDigit ||
        (first == Class::kDot && at + 1 < end && ClassOf(at[1]) == Class::kDigit))
      return Found(kNumber, at, SkipNumber(at, end));
    if (*at == '=' && at + 1 < end && at[1] != '=') return Found('=', at, at + 1);
    const char* const after = SkipComment(at);
    if (after == at) return ScanRare(at);
    at = SkipBlanks(after);
    if (ScanUsual(at)) return;
  }
  token_.starts_line = true;
  Found(kEnd, at, at);
}

void Lexer::ScanRare(const char* at) {
  constexpr std::pair<std::string_view, std::uint8_t> kOperators[] = {
      {"==", kEqual},  {"!=", kNotEqual}, {"<=", kLessEqual}, {">=", kGreaterEqual},
      {"&&", kAndAnd}, {"||", kOrOr},     {"/*", kInvalid},   {"/", '/'},
      {"=", '='},      {"!", '!'},        {"<", '<'},         {">", '>'}};
  const std::string_view rest = From(at - text_.data());
  const auto found = [&](std::uint8_t kind, std::size_t length) { Found(kind, at, at + length); };
  for (const auto& [spelling, kind] : kOperators) {
    if (rest.starts_with(spelling)) return found(kind, spelling.size());
  }
  if (const std::size_t length = *at == '"' || *at == '`' ? QuotedLength(rest) : 0) {
    found(*at == '"' ? kString : kName, length);
    token_.quoted = true;
    if (token_.kind == kName) token_.word = &words_.Get(std::string_view(Unquote()));
  } else if (const std::size_t letters = IdentifierLength(rest)) {
    found(kName, letters);
    token_.word = &words_.Get(spelling());
  } else {
    std::string_view after = rest;
    TakeCodePoint(after);
    found(kInvalid, rest.size() - after.size());
  }
}

std::string Lexer::Unquote() const {
  std::string out;
  std::string_view rest = spelling().substr(1, spelling().size() - 2);
  while (!rest.empty()) {
    const std::string_view before = rest;
    const auto here = static_cast<std::uint32_t>(rest.data() - text_.data());
    if (!TakeCodePoint(rest))
      source_.Fail({here, here + 1}, "this byte is not UTF-8; save the file as UTF-8");
    if (before[0] != '\\') {
      out += before.substr(0, before.size() - rest.size());
      continue;
    }
    constexpr std::string_view kLetters = "ntr\\\"`'";
    constexpr std::string_view kValues = "\n\t\r\\\"`'";
    unsigned char byte = 0;
    if (const std::size_t known = kLetters.find(rest[0]); known != std::string_view::npos) {
      out += kValues[known];
      rest.remove_prefix(1);
    } else if (rest[0] == 'x' && rest.size() >= 3 &&
               std::from_chars(&rest[1], &rest[1] + 2, byte, 16).ptr == &rest[1] + 2) {
      out += static_cast<char>(byte);
      rest.remove_prefix(3);
    } else {
      source_.Fail({here, here + 2},
                   R"(unknown escape; use \n, \t, \r, \xNN, or \ before a quote or \)");
    }
  }
  return out;
}

std::string Lexer::Describe() const {
  if (token_.kind == kEnd) return "the end of the text";
  std::string shown = fmt::format("'{}'", Excerpt(spelling(), 40));
  if (token_.kind != kInvalid) return shown;
  std::string_view bytes = spelling();
  const std::optional<char32_t> c = TakeCodePoint(bytes);
  const std::string_view start = text_.substr(0, 4);
  const bool wide =
      start.size() == 4 && (start[0] == 0) != (start[1] == 0) && (start[0] == 0) == (start[2] == 0);
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff") || wide)
    return "UTF-16 or UTF-32 text; save the file as UTF-8";
  if (text_.substr(0, token_.span.end + 1024).contains('\0'))
    return "binary data, which is not IR text";
  if (!c) return "a byte that is not UTF-8; save the file as UTF-8";
  if (*c == '"' || *c == '`') return "a quote that is not closed on its line";
  if (*c == '/') return "a comment that is never closed";
  if (*c == ';' || *c == '#') return shown + ", which belongs to C source and not to IR text";
  return *c < 0x80 ? shown : fmt::format("the character U+{:04X}", static_cast<std::uint32_t>(*c));
}

}  // namespace cinn_ir::text
