#include "log_lines.h"

#include <cinn_ir/log_reader.h>
#include <cinn_ir/parser.h>

#include <algorithm>

namespace cinn_ir::text {
namespace {

/// Empty if `text` is no IR.
Node Parsed(std::string_view text) {
  try {
    return Parse(text);
  } catch (const Error&) {
    return {};
  }
}

bool MayBeProse(const Node& node) {
  if (const auto* let = node.As<Let>()) return !let->value.defined() && let->var.type().is_named();
  return IsExpr(node.kind()) && !node.Is<Call>();
}

}  // namespace

std::size_t EndOfLine(std::string_view text, std::size_t from) {
  return std::find_if(text.data() + from, text.data() + text.size(),
                      [](char c) { return c == '\n' || c == '\r'; }) -
         text.data();
}

std::string_view NextLine(std::string_view text, std::size_t from) {
  const std::size_t begin = std::min(text.find_first_not_of(" \t\r\n", from), text.size());
  return text.substr(begin, EndOfLine(text, begin) - begin);
}

std::string_view LineAfter(std::string_view text, std::string_view line) {
  return NextLine(text, line.data() + line.size() - text.data());
}

void Brackets::Add(std::string_view line) {
  char quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    const auto is_at = [&](std::string_view pair) { return line.substr(i).starts_with(pair); };
    if (in_comment_) {
      in_comment_ = !is_at("*/");
      i += in_comment_ ? 0 : 1;
    } else if (quote != 0) {
      i += c == '\\' ? 1 : 0;
      if (c == quote) quote = 0;
    } else if (c == '"' || c == '`') {
      quote = c;
    } else if (c == '/') {
      if (is_at("//")) break;
      in_comment_ = is_at("/*");
      i += in_comment_ ? 1 : 0;
    } else {
      depth_ += std::string_view("{([").contains(c)   ? 1
                : std::string_view("})]").contains(c) ? -1
                                                      : 0;
    }
  }
}

bool IsElement(std::string_view text) {
  const Node node = Parsed(text);
  return node.defined() && node.Is<Load>();
}

bool StartsStatement(std::string_view text, std::string_view line, bool skips_prose) {
  text = text.substr(line.data() - text.data(), kGlogMessageLimit);
  for (line = NextLine(text, 0); !line.empty(); line = LineAfter(text, line)) {
    const char* const begin = line.data();
    Brackets brackets;
    for (brackets.Add(line); brackets.is_open() && !line.empty(); brackets.Add(line))
      line = LineAfter(text, line);
    const Node node = Parsed({begin, line.data() + line.size()});
    if (!node.defined()) return false;
    if (!MayBeProse(node)) return IsStmt(node.kind()) || IsExpr(node.kind());
    if (!skips_prose) return false;
  }
  return false;
}

}  // namespace cinn_ir::text
