// Evaluates the model's index expressions on ranges of values, and so on single values. It uses
// neither isl nor the simplifier, which lets it confirm what they find.
#pragma once

#include <cinn_ir/simplifier.h>

#include <utility>
#include <vector>

namespace cinn_ir::proving {

/// Holds every result of a binary operator on operands from `a` and `b`. False is 0 and true is 1.
Interval Combine(Kind kind, Interval a, Interval b);

class Box {
 public:
  /// Returns the position of `var`, for `at`.
  std::size_t Add(const Var& var, Interval range);
  Interval& at(std::size_t position) { return ranges_[position].second; }

  Interval Of(const Expr& expr) const;
  /// Throws Undecided unless the box gives `expr` one value.
  std::int64_t ValueOf(const Expr& expr) const;

 private:
  std::vector<std::pair<const detail::Header*, Interval>> ranges_;
};

}  // namespace cinn_ir::proving
