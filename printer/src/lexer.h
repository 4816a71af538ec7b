#pragma once

#include <cinn_ir/source_text.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "words.h"

namespace cinn_ir::text {

/// Punctuation of one character is its own code.
enum TokenKind : std::uint8_t {
  kEnd = 128,
  kName,
  kNumber,
  kString,
  kInvalid,
  kEqual,
  kNotEqual,
  kLessEqual,
  kGreaterEqual,
  kAndAnd,
  kOrOr
};

struct Token {
  std::uint8_t kind = kEnd;
  bool starts_line = true;
  bool quoted = false;  ///< A name in backquotes, which is never a keyword.
  Span span;
  std::uint32_t previous_end = 0;
  Word* word = nullptr;  ///< Of a name.

  /// Whether it follows the token before it without a gap.
  bool attached() const { return span.begin == previous_end; }
};

/// Holds one token. A copy of that token is a place to come back to.
class Lexer {
 public:
  Lexer(const SourceText& source, Span part, Words& words);

  const Token& token() const { return token_; }
  std::string_view spelling() const {
    return text_.substr(token_.span.begin, token_.span.end - token_.span.begin);
  }
  /// The text from `offset` to the end of the part.
  std::string_view From(std::uint32_t offset) const { return text_.substr(offset); }
  /// The byte right after the token; 0 at the end.
  char ByteAhead() const { return token_.span.end < text_.size() ? text_[token_.span.end] : '\0'; }

  void Next() { SkipTo(token_.span.end); }
  /// Takes the text up to `offset` as read, and finds the token after it.
  void SkipTo(std::uint32_t offset);
  void Rewind(const Token& token) { token_ = token; }
  Token Peek() {
    const Token here = token_;
    Next();
    return std::exchange(token_, here);
  }

  /// The contents of the current string or quoted name.
  std::string Unquote() const;
  /// The current token in words, or why it is none.
  std::string Describe() const;

 private:
  const char* SkipComment(const char* at);
  void Found(std::uint8_t kind, const char* at, const char* stop);
  const char* SkipBlanks(const char* at);
  bool ScanUsual(const char* at);
  void ScanName(const char* at);
  void ScanOther(const char* at);
  void ScanRare(const char* at);

  const SourceText& source_;
  std::string_view text_;  // From the start of the source to the end of the part.
  Words& words_;
  Token token_;
};

}  // namespace cinn_ir::text
