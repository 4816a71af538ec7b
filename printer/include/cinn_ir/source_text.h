#pragma once

#include <cinn_ir/error.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace cinn_ir {

inline constexpr std::size_t kMaxTextSize = std::size_t{2} << 30;
inline constexpr int kMaxNesting = 10'000;

/// The bytes [begin, end) of a text.
struct Span {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  friend bool operator==(const Span&, const Span&) = default;
};

/// Both count from 1. Columns count characters, not bytes.
struct Position {
  std::size_t line = 0;
  std::size_t column = 0;
};

/// A line made safe for a terminal, and cut to fit one, in three parts around a span.
struct MarkedLine {
  std::string before;
  std::string marked;
  std::string after;

  /// The `^~~` that goes under it.
  std::string Underline() const;
};

/// A file that cannot be read, or is no IR. The message starts with `file:line:column:` and shows
/// the line, if there is one to show.
class ParseError : public Error {
 public:
  ParseError(const std::string& report, Position position) : Error(report), position_(position) {}
  /// Line 0 if the fault has no place in the text.
  Position position() const { return position_; }

 private:
  Position position_;
};

/// A named text. Copies share it.
class SourceText {
 public:
  /// Throws ParseError past kMaxTextSize.
  SourceText(std::string name, std::string text);
  /// The same, checked before the text is copied.
  static SourceText Copy(std::string_view name, std::string_view text);
  /// Reads a file, or standard input for `-`. Throws ParseError if that fails. A file over
  /// 16 MiB is mapped and not copied, so it must not be cut short while it is in use.
  static SourceText Read(const std::string& path);

  const std::string& name() const;
  std::string_view text() const;
  std::string_view Text(Span span) const {
    return text().substr(span.begin, span.end - span.begin);
  }

  /// Lets go of the memory under a part of a mapped file. The text can still be read.
  void Forget(Span span) const;

  Position PositionOf(std::uint32_t offset) const;
  std::size_t LineOf(std::uint32_t offset) const;
  std::size_t line_count() const;
  /// A line without its end. Lines count from 1.
  Span Line(std::size_t number) const;

  /// The first line of `span`.
  MarkedLine Mark(Span span) const;
  /// `file:line:column: message`, then the line with `span` underlined.
  std::string Report(Span span, std::string_view message) const;
  [[noreturn]] void Fail(Span span, std::string_view message) const;

 private:
  struct Data;
  std::shared_ptr<Data> data_;
};

}  // namespace cinn_ir
