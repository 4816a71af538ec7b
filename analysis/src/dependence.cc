#include <cinn_ir/dependence.h>
#include <cinn_ir/effects.h>
#include <cinn_ir/substitute.h>

#include <algorithm>
#include <numeric>

#include "saturating.h"
#include "solver.h"

namespace cinn_ir {
namespace {

using detail::kInfinity;
using detail::Plus;
using detail::Times;

/// Whether `pairs` needs a difference among loops that all agree.
template <class Test>
bool IsEmpty(const IterationPairs& pairs, const Test& agrees) {
  const auto is_tied = [&](const DepthList& order) {
    for (const std::size_t depth : order) {
      if (!agrees(depth)) return false;
    }
    return !order.empty();
  };
  return is_tied(pairs.a_first) || is_tied(pairs.b_first) ||
         (pairs.differ && pairs.differ->first == pairs.differ->second &&
          agrees(pairs.differ->first));
}

/// The syntactic test. It finds what must have one value on both sides if the elements are equal:
/// in `i * 4 + j` with j in [0, 4) that is both terms, and with `x / c` and `x % c` it is x.
class Agreement {
 public:
  /// It stops as soon as it rules out `pairs`.
  Agreement(const Access& a, const Access& b, std::size_t same, const IterationPairs& pairs,
            const Simplifier& known)
      : a_(a), b_(b), common_(CommonDepth(a, b)), on_a_(known) {
    a.domain->Enter(on_a_, a.loops().size());
    if (a.domain != b.domain) {
      other_.emplace(known);
      b.domain->Enter(*other_, b.loops().size());
    }
    equal_.reserve(16);
    for (std::size_t i = 0; i < common_; ++i) {
      const LoopRange& loop = a.loops()[i];
      const std::optional<std::int64_t> begin = AsInteger(loop.begin);
      if (i < same || (begin && AsInteger(loop.end) == Plus(*begin, 1, 0)))
        equal_.push_back(loop.var);
    }
    for (std::size_t i = 0; i < a.element->size(); ++i) {
      pending_.emplace_back((*a.element)[i], (*b.element)[i]);
    }
    for (std::size_t before = SIZE_MAX; before != equal_.size() && !is_disjoint_;) {
      before = equal_.size();
      for (std::size_t i = 0; i < pending_.size(); ++i) {
        const auto [x, y] = pending_[i];
        if (x.defined() && Compare(x, y)) pending_[i] = {};
        if (IsEmpty(pairs, [&](std::size_t depth) { return Agrees(depth); })) return;
      }
    }
  }

  bool is_disjoint() const { return is_disjoint_; }
  bool Agrees(std::size_t depth) const {
    return depth < common_ && IsListed(a_.loops()[depth].var);
  }

 private:
  struct Digit {
    Expr atom;
    std::int64_t size;
    std::int64_t reach;  ///< How far the term can differ between the two sides.
  };

  const Simplifier& on_b() const { return other_ ? *other_ : on_a_; }

  bool IsListed(const Node& node) const {
    return std::any_of(equal_.begin(), equal_.end(), [&](const Expr& expr) {
      return expr.header()->hash == node.header()->hash && SameExpr(expr, Downcast<Expr>(node));
    });
  }

  bool IsEqual(const Expr& expr) const {
    return IsListed(expr) || (IsPure(expr) && !AnyNode(expr, [&](const Node& node) {
                                if (!node.Is<VarNode>() || IsListed(node)) return false;
                                const Expr var = Downcast<Expr>(node);
                                return a_.domain->Varies(var, 0) || b_.domain->Varies(var, 0);
                              }));
  }

  void Learn(const Expr& atom) {
    if (IsListed(atom)) return;
    equal_.push_back(atom);
    if (const auto* cast = atom.As<Cast>();
        cast != nullptr && cast->type == kInt64 && IsIndexLike(cast->value)) {
      pending_.emplace_back(cast->value, cast->value);
    }
    for (std::size_t i = 0; i < equal_.size(); ++i) {
      const Expr rest = equal_[i];
      if (!detail::IsRemainder(rest.kind()) || !IsIndexLike(rest)) continue;
      const BinaryOp& op = *AsBinary(rest);
      if (IsListed(op.a) || !IsEqual(op.b)) continue;
      const Expr quotient = MakeBinary(detail::QuotientFor(rest.kind()), op.a, op.b);
      const Linear sum = on_a_.Linearize(quotient);
      if (!std::all_of(sum.terms.begin(), sum.terms.end(),
                       [&](const Linear::Term& term) { return IsEqual(term.atom); }) ||
          (other_ && (sum - other_->Linearize(quotient)).AsConstant() != 0)) {
        continue;
      }
      pending_.emplace_back(op.a, op.a);
      Learn(op.a);
    }
  }

  /// Uses `x == y`. Returns whether that has nothing more to give.
  bool Compare(const Expr& x, const Expr& y) {
    if (x.SameAs(y) && x.Is<VarNode>()) {
      Learn(x);
      return true;
    }
    Linear left = on_a_.Linearize(x);
    Linear right = on_b().Linearize(y);
    PoolVector<Digit> digits;
    for (const Linear::Term& term : PoolVector<Linear::Term>(left.terms)) {
      if (right.FactorOf(term.atom) != term.factor || !IsPure(term.atom)) continue;
      left.AddTerm(term.atom, -term.factor);
      right.AddTerm(term.atom, -term.factor);
      if (IsEqual(term.atom)) continue;
      const Linear alone = Linear::Atom(term.atom);
      const Interval gap = Plus(on_a_.Bounds(alone), Times(on_b().Bounds(alone), -1));
      const std::int64_t size = std::abs(term.factor);
      digits.push_back({term.atom, size, Times(std::max(gap.max, -gap.min), size)});
    }
    const Interval rest = Plus(on_a_.Bounds(left), Times(on_b().Bounds(right), -1));
    std::sort(digits.begin(), digits.end(),
              [](const Digit& p, const Digit& q) { return p.size < q.size; });
    for (; !digits.empty(); digits.pop_back()) {
      std::int64_t below = std::max(rest.max, -rest.min);
      for (std::size_t i = 0; i + 1 < digits.size(); ++i)
        below = Plus(below, digits[i].reach, kInfinity);
      if (below >= digits.back().size) return false;
      Learn(digits.back().atom);
    }
    is_disjoint_ |= rest.min > 0 || rest.max < 0;
    return true;
  }

  const Access& a_;
  const Access& b_;
  std::size_t common_;
  Simplifier on_a_;
  std::optional<Simplifier> other_;
  PoolVector<Expr> equal_;
  PoolVector<std::pair<Expr, Expr>> pending_;
  bool is_disjoint_ = false;
};

/// Drops the loops that agree from `pairs`. Returns whether any pair of iterations is left.
bool Narrow(IterationPairs& pairs, FunctionRef<bool(std::size_t)> agrees) {
  if (IsEmpty(pairs, agrees)) return false;
  std::erase_if(pairs.a_first, agrees);
  std::erase_if(pairs.b_first, agrees);
  return pairs.a_first.empty() || pairs.a_first != pairs.b_first;
}

Expr ComesFirst(const DepthList& order, const std::vector<Expr>& x, const std::vector<Expr>& y) {
  Expr first = Make(LT{x[order.back()], y[order.back()]});
  for (auto depth = order.rbegin() + 1; depth != order.rend(); ++depth) {
    first =
        Make(Or{Make(LT{x[*depth], y[*depth]}), Make(And{Make(EQ{x[*depth], y[*depth]}), first})});
  }
  return first;
}

std::optional<Conflict> AskSolver(const Access& a, const Access& b, const IterationPairs& pairs,
                                  FunctionRef<bool(std::size_t)> agrees, bool knows_elements,
                                  const Simplifier& known) {
  detail::Formula formula;
  std::vector<Expr> x;
  std::vector<Expr> y;
  Substitution primed;
  for (const LoopRange& loop : a.loops()) {
    formula.AddBounds(loop);
    x.push_back(loop.var);
  }
  for (const LoopRange& loop : b.loops()) {
    const Var var = agrees(y.size()) ? loop.var : Var(loop.var->name.str() + "'", loop.var.type());
    formula.AddBounds({var, Substitute(loop.begin, primed), Substitute(loop.end, primed)});
    primed.emplace_back(loop.var, var);
    y.push_back(var);
  }
  std::vector<Expr>& all = formula.conditions;
  all.insert(all.end(), a.domain->guards.begin(), a.domain->guards.end());
  for (const Expr& guard : b.domain->guards) all.push_back(Substitute(guard, primed));
  std::vector<Expr> wanted = x;
  wanted.insert(wanted.end(), y.begin(), y.end());
  for (std::size_t i = 0; knows_elements && i < a.element->size(); ++i) {
    wanted.push_back(Var("?element" + std::to_string(i), kInt64));
    for (const Expr& index : {(*a.element)[i], Substitute((*b.element)[i], primed)}) {
      all.push_back(Make(EQ{wanted.back(), Make(Cast{kInt64, index})}));
    }
  }
  if (!pairs.a_first.empty()) all.push_back(ComesFirst(pairs.a_first, x, y));
  if (!pairs.b_first.empty()) all.push_back(ComesFirst(pairs.b_first, y, x));
  if (pairs.differ) all.push_back(Make(NE{x[pairs.differ->first], y[pairs.differ->second]}));

  const detail::Solution solution = detail::Solve(formula, {}, wanted, known);
  if (solution.answer == detail::Solution::Answer::kNone) return std::nullopt;
  if (solution.answer == detail::Solution::Answer::kUnknown || !knows_elements) return Conflict{};
  const auto second = solution.values.begin() + static_cast<std::ptrdiff_t>(x.size());
  const auto element = second + static_cast<std::ptrdiff_t>(y.size());
  return Conflict{
      true, {solution.values.begin(), second}, {second, element}, {element, solution.values.end()}};
}

}  // namespace

DepthList Depths(std::size_t begin, std::size_t end) {
  DepthList depths(std::max(begin, end) - begin);
  std::iota(depths.begin(), depths.end(), begin);
  return depths;
}

std::optional<Conflict> FindConflict(const Access& a, const Access& b, const IterationPairs& pairs,
                                     const Simplifier& known) {
  if (!MayConflict(a, b)) return std::nullopt;
  const std::size_t common = CommonDepth(a, b);
  // A buffer that is declared in a loop is a new one in each iteration.
  const std::size_t same =
      std::min(common, std::max(pairs.same, std::min(a.born_depth, b.born_depth)));
  const bool knows_elements = a.element && b.element && a.element->size() == b.element->size();
  const auto plainly = [&](std::size_t depth) {
    return depth < same || (depth < common && IsIndexOfBoth(a, b, depth));
  };
  if (IsEmpty(pairs, plainly)) return std::nullopt;  // Mostly so, which spares the copy.
  IterationPairs open = pairs;
  if (!Narrow(open, plainly)) return std::nullopt;
  if (!knows_elements) return AskSolver(a, b, open, plainly, false, known);
  const Agreement agreement(a, b, same, open, known);
  const auto agrees = [&](std::size_t depth) { return agreement.Agrees(depth); };
  if (agreement.is_disjoint() || !Narrow(open, agrees)) return std::nullopt;
  return AskSolver(a, b, open, agrees, true, known);
}

}  // namespace cinn_ir
