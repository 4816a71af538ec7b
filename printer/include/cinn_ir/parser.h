#pragma once

#include <cinn_ir/func.h>
#include <cinn_ir/source_text.h>

#include <string_view>

namespace cinn_ir {

/// Reads the text form, a CINN or Paddle dump, or the dumps in a glog log. Several functions
/// become a Module, and several statements a Block. Throws ParseError; `name` is for its message.
Node Parse(std::string_view text, std::string_view name = "<text>");

/// The same, for text that must be one expression, statements, or one function.
Expr ParseExpr(std::string_view text);
Stmt ParseStmt(std::string_view text);
LoweredFunc ParseFunc(std::string_view text);

}  // namespace cinn_ir
