// The lines of a log's message, and what the parser makes of them.
#pragma once

#include <cstdint>
#include <string_view>

namespace cinn_ir::text {

std::size_t EndOfLine(std::string_view text, std::size_t from);
/// The text from the first visible character at or after `from` to the end of its line.
std::string_view NextLine(std::string_view text, std::size_t from);
/// The one after `line`, which is a part of `text`.
std::string_view LineAfter(std::string_view text, std::string_view line);

/// Follows the brackets and comments of one line after another.
class Brackets {
 public:
  void Add(std::string_view line);
  bool is_open() const { return depth_ > 0 || in_comment_; }

 private:
  int depth_ = 0;
  bool in_comment_ = false;
};

/// Whether `text` is an element of a tensor, such as `A[i]`.
bool IsElement(std::string_view text);

/// Whether a statement starts with `line`, a part of `text`. One that may as well be prose, such as
/// a word or two or a number, counts only if `skips_prose` and a plainer one follows it.
bool StartsStatement(std::string_view text, std::string_view line, bool skips_prose);

}  // namespace cinn_ir::text
