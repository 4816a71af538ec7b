// Integer bounds, and the one simplifier of indices, loop bounds and guards.
#pragma once

#include <cinn_ir/detail/name_stack.h>
#include <cinn_ir/linear.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

namespace cinn_ir {

/// The integers from `min` to `max`, both included. The ends of int64 stand for "unbounded".
struct Interval {
  static constexpr std::int64_t kInfinity = std::numeric_limits<std::int64_t>::max();
  std::int64_t min = -kInfinity;
  std::int64_t max = kInfinity;

  bool is_bounded() const { return min > -kInfinity && max < kInfinity; }
  friend bool operator==(const Interval&, const Interval&) = default;
};

/// Knows the ranges and the guards in force at one place of a program.
///
/// It assumes that nothing overflows, which holds in indices, bounds and guards, where overflow is
/// a fault. Arithmetic on data wraps, so it is no input for this class. Floats, unsigned and narrow
/// integers are left as they are, and calls with effects are neither merged nor dropped.
class Simplifier {
 public:
  /// Forgets, when it ends, what was bound and assumed since it began.
  class Scope {
   public:
    explicit Scope(Simplifier& owner)
        : owner_(owner), ranges_(owner.ranges_.size()), facts_(owner.facts_.size()) {}
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Simplifier& owner_;
    std::size_t ranges_;
    std::size_t facts_;
  };

  /// Defines `var` to lie in [begin, end); either may be empty. This hides what was known of an
  /// outer definition of `var`, so call it for every definition that may shadow another.
  void Bind(const Var& var, const Expr& begin = {}, const Expr& end = {});
  /// Takes `condition` as true. Parts that read memory are ignored, since a store may end them.
  void Assume(const Expr& condition);

  Interval Bounds(const Expr& index) const { return Bounds(Linearize(index)); }
  Interval Bounds(const Linear& sum) const;
  /// False means "not known".
  bool Prove(const Expr& condition) const;
  bool ProveNonNegative(const Linear& sum) const;

  /// An index or a condition of the same value and type: `(i * 4 + j) / 4` is `i` if j is in [0,
  /// 4).
  Expr Simplify(const Expr& expr) const;
  Linear Linearize(const Expr& index) const;
  /// A sum that is non-negative exactly when `comparison` holds, if it is an inequality of indices.
  std::optional<Linear> Slack(const Expr& comparison) const;
  /// The smaller (kMin) or the larger (kMax) of two sums.
  Linear Extreme(Kind kind, const Linear& a, const Linear& b, Type type) const;
  /// `sum / divisor` or `sum % divisor`, for the four kinds of division and a positive divisor.
  Linear Divide(Kind kind, const Linear& sum, std::int64_t divisor, Type type) const;

 private:
  class Pass;
  struct Range {
    Var var;
    Interval interval;

    const detail::Header* key() const { return var.header(); }
  };
  struct Fact {
    Linear non_negative;
    std::size_t hidden_by = 0;  ///< One more than the position of the range that hides it.
  };

  void AddFact(Linear non_negative);
  bool IsPlainDivision(const Expr& dividend, std::int64_t divisor) const;
  Interval AtomBounds(const Expr& atom, int fuel) const;
  Interval ExprBounds(const Expr& expr, int fuel) const;
  std::int64_t Least(const Linear& sum, int depth, std::int64_t enough) const;

  detail::NameStack<Range> ranges_;
  PoolVector<Fact> facts_;
  int proof_depth_ = 2;  ///< How many facts one proof may chain.
};

}  // namespace cinn_ir
