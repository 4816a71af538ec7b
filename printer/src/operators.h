// The spelling and the precedence of the binary operators.
#pragma once

#include <cinn_ir/kind.h>

#include <string_view>

namespace cinn_ir::text {

struct Operator {
  constexpr Operator(std::string_view word, int level)
      : size(word.copy(text, sizeof(text))), precedence(level) {}
  constexpr std::string_view spelling() const { return {text, size}; }

  char text[8] = {};
  std::size_t size;
  int precedence;  ///< 0 for one that is written as a call.
};

inline constexpr int kPrefixPrecedence = 7;

inline constexpr Operator kOperators[] = {
    {" + ", 5},      {" - ", 5},  {" * ", 6}, {" / ", 6},    {" % ", 6},   {"floordiv", 0},
    {"floormod", 0}, {"min", 0},  {"max", 0}, {"FracOp", 0}, {" == ", 3},  {" != ", 3},
    {" < ", 4},      {" <= ", 4}, {" > ", 4}, {" >= ", 4},   {" and ", 2}, {" or ", 1},
};
static_assert(std::size(kOperators) == static_cast<std::size_t>(Kind::kOr) + 1,
              "one row for each binary Kind, in order");

constexpr const Operator& OperatorOf(Kind kind) { return kOperators[static_cast<int>(kind)]; }

}  // namespace cinn_ir::text
