// When a dump's untyped variable is an integer. Types do not mix, so the operands of arithmetic or
// of a comparison are all integers if one of them is. Nothing carries through a cast, a call or
// the condition of a select.
#pragma once

#include <cinn_ir/func.h>
#include <cinn_ir/simplifier.h>

#include <unordered_set>
#include <vector>

namespace cinn_ir::detail {

/// Whether `expr`, or what it compares, might be a float. A variable that has bounds is an integer.
bool MayBeFloat(const Expr& expr, const Simplifier& known);

/// The variables that `func` uses and does not define. Read and write regions do not count, since
/// they are often stale.
std::vector<Node> FreeVariables(const LoweredFunc& func);

/// The buffers that are stored to, and read for something other than their own update. To take an
/// element's address is not to read it. Any other temporary of a dump may be a view of an output.
std::unordered_set<const Header*> BuffersPassedThrough(const LoweredFunc& func);

/// The untyped variables of a function that count a loop, stand in an index, a bound or a shape, or
/// meet an integer. A name with two definitions is one only if both are loops or axes.
class IntegersByUse {
 public:
  explicit IntegersByUse(const LoweredFunc& func);

  /// Whether `expr`, or what it compares, might be a float.
  bool MayBeFloat(const Expr& expr) const;

 private:
  std::unordered_set<const Header*> integers_;
};

}  // namespace cinn_ir::detail
