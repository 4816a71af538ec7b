#include <cinn_ir/effects.h>
#include <cinn_ir/regions.h>
#include <cinn_ir/substitute.h>

#include <algorithm>

#include "saturating.h"
#include "solver.h"

namespace cinn_ir {
namespace {

class HullBuilder {
 public:
  HullBuilder(const Region& region, const Simplifier& known)
      : region_(region), domain_(region.domain), known_(known), used_(domain_.loops.size()) {}

  Hull Build() {
    Hull hull;
    PoolVector<Linear> sums;
    sums.reserve(region_.coordinates.size());
    hull.loose.reserve(region_.coordinates.size());
    for (const Expr& coordinate : region_.coordinates) {
      if (domain_.guards.empty() && AddPlainLoop(coordinate, hull)) continue;
      sums.push_back(known_.Linearize(coordinate));
      hull.loose.push_back(Relax(sums.back(), 0));
      is_exact_ = is_exact_ && hull.loose.back() && IsDense(sums.back());
    }
    hull.tight = hull.loose;
    for (const Expr& guard : domain_.guards) {
      if (!IsPure(guard) || (Varies(guard) && !Narrow(guard, sums, hull))) is_exact_ = false;
    }
    // A loop that is no part of a coordinate must not be empty.
    for (std::size_t i = region_.depth; is_exact_ && i < used_.size(); ++i) {
      const LoopRange& loop = domain_.loops[i];
      if (const std::optional<Interval> fixed = FixedRange(loop)) {
        is_exact_ = used_[i] || fixed->min <= fixed->max;
        continue;
      }
      is_exact_ = !Varies(loop.begin) && !Varies(loop.end) &&
                  (used_[i] || known_.ProveNonNegative(Steps(loop)));
    }
    hull.is_exact = is_exact_;
    return hull;
  }

 private:
  static constexpr int kDeepest = 24;

  bool Varies(const Expr& expr) const { return domain_.Varies(expr, region_.depth); }
  bool Varies(const Linear& sum) const {
    return std::any_of(sum.terms.begin(), sum.terms.end(),
                       [&](const Linear::Term& term) { return Varies(term.atom); });
  }
  /// The first and the last value, if the bounds are literals, as they mostly are.
  static std::optional<Interval> FixedRange(const LoopRange& loop) {
    const auto* begin = loop.begin.As<IntImm>();
    const auto* end = loop.end.As<IntImm>();
    if (begin == nullptr || end == nullptr || begin->value < 0 || end->value < 0)
      return std::nullopt;
    return Interval{begin->value, end->value - 1};
  }
  /// One less than the number of iterations.
  Linear Steps(const LoopRange& loop) const {
    if (const std::optional<Interval> fixed = FixedRange(loop)) return fixed->max - fixed->min;
    return known_.Linearize(loop.end) - 1 - known_.Linearize(loop.begin);
  }

  std::optional<std::size_t> LoopOf(const Expr& atom) const {
    for (std::size_t i = region_.depth; i < domain_.loops.size(); ++i) {
      if (domain_.loops[i].var.SameAs(atom)) return i;
    }
    return std::nullopt;
  }

  /// The usual coordinate: a loop with literal bounds, which no other has used.
  bool AddPlainLoop(const Expr& coordinate, Hull& hull) {
    const std::optional<std::size_t> at = LoopOf(coordinate);
    const std::optional<Interval> range =
        at && !used_[*at] ? FixedRange(domain_.loops[*at]) : std::nullopt;
    if (!range || range->min >= range->max) return false;
    used_[*at] = true;
    hull.loose.emplace_back(Extent{range->min, range->max});
    return true;
  }

  std::optional<Extent> RelaxAtom(const Expr& atom, int depth) {
    const auto relax = [&](const Expr& expr) { return Relax(known_.Linearize(expr), depth + 1); };
    if (const std::optional<std::size_t> at = LoopOf(atom)) {
      if (const std::optional<Interval> fixed = FixedRange(domain_.loops[*at]))
        return Extent{fixed->min, fixed->max};
      const std::optional<Extent> begin = relax(domain_.loops[*at].begin);
      const std::optional<Extent> end = relax(domain_.loops[*at].end);
      return begin && end ? std::optional(Extent{begin->min, end->max - 1}) : std::nullopt;
    }
    if (const auto* cast = atom.As<Cast>();
        cast != nullptr && cast->type == kInt64 && IsIndexLike(cast->value)) {
      return relax(cast->value);
    }
    const BinaryOp* op = IsIndexLike(atom) && !atom.header()->heavy() ? AsBinary(atom) : nullptr;
    const std::optional<Extent> a = op != nullptr ? relax(op->a) : std::nullopt;
    const std::optional<Extent> b = op != nullptr ? relax(op->b) : std::nullopt;
    if (a && b && detail::IsQuotient(atom.kind()) && AsInteger(op->b) > 0) {
      const auto divide = [&](Kind kind, const Linear& sum) {
        return known_.Divide(kind, sum, *AsInteger(op->b), atom.type());
      };
      // What is not negative floors, and an empty range then stays empty.
      if (known_.ProveNonNegative(a->min)) {
        const Linear most = divide(Kind::kFloorDiv, a->max);
        if (std::ranges::none_of(most.terms,
                                 [](const auto& x) { return x.atom.kind() == Kind::kFloorDiv; }))
          return Extent{divide(atom.kind(), a->min), most};
      }
      return Extent{divide(atom.kind(), a->min), divide(atom.kind(), a->max)};
    }
    if (a && b && (atom.Is<Min>() || atom.Is<Max>())) {
      return Extent{known_.Extreme(atom.kind(), a->min, b->min, atom.type()),
                    known_.Extreme(atom.kind(), a->max, b->max, atom.type())};
    }
    Simplifier inside = known_;
    for (std::size_t i = region_.depth; i < domain_.loops.size(); ++i) {
      inside.Bind(domain_.loops[i].var, domain_.loops[i].begin, domain_.loops[i].end);
    }
    const Interval bounds = inside.Bounds(atom);
    return bounds.is_bounded() ? std::optional(Extent{bounds.min, bounds.max}) : std::nullopt;
  }

  std::optional<Extent> Relax(const Linear& sum, int depth) {
    if (sum.overflowed || depth > kDeepest) return std::nullopt;
    Extent extent{sum.constant, sum.constant};
    for (const Linear::Term& term : sum.terms) {
      if (!Varies(term.atom) && IsPure(term.atom)) {
        extent.min.AddTerm(term.atom, term.factor);
        extent.max.AddTerm(term.atom, term.factor);
        continue;
      }
      const std::optional<Extent> part = RelaxAtom(term.atom, depth);
      if (!part) return std::nullopt;
      extent.min.Add(term.factor > 0 ? part->min : part->max, term.factor);
      extent.max.Add(term.factor > 0 ? part->max : part->min, term.factor);
    }
    if (extent.min.overflowed || extent.max.overflowed) return std::nullopt;
    return extent;
  }

  /// Whether `sum` leaves no gaps, and uses no loop of another coordinate.
  bool IsDense(const Linear& sum) {
    PoolVector<std::pair<std::int64_t, std::size_t>> strides;
    for (const Linear::Term& term : sum.terms) {
      if (!IsPure(term.atom)) return false;
      if (!Varies(term.atom)) continue;
      const std::optional<std::size_t> at = LoopOf(term.atom);
      if (!at || used_[*at]) return false;
      used_[*at] = true;
      strides.emplace_back(std::abs(term.factor), *at);
    }
    std::sort(strides.begin(), strides.end());
    std::int64_t span = 1;
    for (std::size_t i = 0; i < strides.size(); ++i) {
      const LoopRange& loop = domain_.loops[strides[i].second];
      if (strides[i].first > span) return false;
      const Linear steps = Steps(loop);
      // An empty loop must empty the hull too, which only the widest one is sure to.
      if (i + 1 == strides.size() && strides[i].first == span) break;
      if (steps.AsConstant() < 0) return false;
      span = detail::Plus(span, detail::Times(steps.constant, strides[i].first), 0);
    }
    return true;
  }

  /// Applies a guard that bounds one coordinate, and says whether it is one.
  bool Narrow(const Expr& guard, const PoolVector<Linear>& sums, Hull& hull) const {
    const std::optional<Linear> slack = known_.Slack(guard);
    for (std::size_t i = 0; slack && i < sums.size(); ++i) {
      std::optional<Extent>& extent = hull.tight[i];
      const Type type = region_.coordinates[i].type();
      if (!extent) continue;
      if (const Linear most = sums[i] + *slack; !Varies(most) && !most.overflowed) {
        extent->max = known_.Extreme(Kind::kMin, extent->max, most, type);
        return true;
      }
      if (const Linear least = sums[i] - *slack; !Varies(least) && !least.overflowed) {
        extent->min = known_.Extreme(Kind::kMax, extent->min, least, type);
        return true;
      }
    }
    return false;
  }

  const Region& region_;
  const Domain& domain_;
  const Simplifier& known_;
  PoolVector<bool> used_;
  bool is_exact_ = true;
};

bool PlainlyCovers(const Region& whole, const Region& part, const Simplifier& known) {
  const auto is_same = [](const Expr& a, const Expr& b) { return SameExpr(a, b) && IsPure(a); };
  if (whole.depth == whole.domain.loops.size() && whole.domain.guards.empty() &&
      std::ranges::equal(whole.coordinates, part.coordinates, is_same)) {
    return true;  // One point, as a reduction's init is to its update.
  }
  const Hull outer = HullOf(whole, known);
  if (!outer.is_exact) return false;
  Simplifier inside = known;
  part.domain.Enter(inside, part.domain.loops.size());
  for (const Expr& guard : whole.domain.guards) {
    if (!whole.domain.Varies(guard, whole.depth) && !inside.Prove(guard)) return false;
  }
  for (std::size_t i = 0; i < outer.tight.size(); ++i) {
    const Linear at = inside.Linearize(part.coordinates[i]);
    if (!inside.ProveNonNegative(at - outer.tight[i]->min) ||
        !inside.ProveNonNegative(outer.tight[i]->max - at)) {
      return false;
    }
  }
  return true;
}

/// The points of `region`, as values of `point`. Its own loops are renamed with `mark`.
detail::Formula FormulaOf(const Region& region, const std::vector<Expr>& point,
                          const std::string& mark, bool is_whole) {
  detail::Formula formula;
  Substitution renamed;
  for (std::size_t i = is_whole ? region.depth : 0; i < region.domain.loops.size(); ++i) {
    const LoopRange& loop = region.domain.loops[i];
    const Var var = is_whole ? Var(loop.var->name.str() + mark, loop.var.type()) : loop.var;
    formula.AddBounds({var, Substitute(loop.begin, renamed), Substitute(loop.end, renamed)});
    if (!is_whole) continue;
    renamed.emplace_back(loop.var, var);
    formula.hidden.push_back(var);
  }
  for (const Expr& guard : region.domain.guards)
    formula.conditions.push_back(Substitute(guard, renamed));
  for (std::size_t i = 0; i < point.size(); ++i) {
    formula.conditions.push_back(
        Make(EQ{point[i], Make(Cast{kInt64, Substitute(region.coordinates[i], renamed)})}));
  }
  return formula;
}

}  // namespace

Region RegionOf(const Access& access, std::size_t depth) {
  return {*access.domain, depth, *access.element};
}

Hull HullOf(const Region& region, const Simplifier& known) {
  return HullBuilder(region, known).Build();
}

bool Covers(const std::vector<Region>& wholes, const Region& part, const Simplifier& known) {
  std::vector<const Region*> fitting;
  for (const Region& whole : wholes) {
    if (whole.coordinates.size() != part.coordinates.size()) continue;
    if (PlainlyCovers(whole, part, known)) return true;
    fitting.push_back(&whole);
  }
  std::vector<Expr> point;
  point.reserve(part.coordinates.size());
  while (point.size() < part.coordinates.size()) {
    point.push_back(Var("?point" + std::to_string(point.size()), kInt64));
  }
  std::vector<detail::Formula> outside;
  outside.reserve(fitting.size());
  for (const Region* whole : fitting) {
    outside.push_back(FormulaOf(*whole, point, "'" + std::to_string(outside.size()), true));
  }
  return detail::Solve(FormulaOf(part, point, "", false), outside, {}, known).answer ==
         detail::Solution::Answer::kNone;
}

std::vector<Region> WrittenBefore(const Access& read, const AccessList& accesses,
                                  FunctionRef<bool(const Access&)> counts) {
  PoolVector<const Access*> resets;
  for (const Access& access : accesses) {
    if ((access.node.Is<Alloc>() || access.node.Is<Free>()) && access.buffer.SameAs(read.buffer))
      resets.push_back(&access);
  }
  std::vector<Region> written;
  for (const Access& write : accesses) {
    if (!write.is_write || !write.element || !write.buffer.SameAs(read.buffer)) continue;
    const std::size_t common = CommonDepth(write, read);
    const auto undoes = [&](const Access* reset) {
      return CommonDepth(*reset, write) > common ||
             (reset->order > write.order &&
              (reset->order < read.order || CommonDepth(*reset, read) > common));
    };
    if (write.order < read.order && counts(write) && std::ranges::none_of(resets, undoes))
      written.push_back(RegionOf(write, common));
  }
  return written;
}

bool IsWrittenBefore(const Access& read, const AccessList& accesses, std::size_t depth,
                     const Simplifier& known) {
  if (!read.element) return false;
  const std::vector<Region> written = WrittenBefore(
      read, accesses, [&](const Access& write) { return CommonDepth(write, read) >= depth; });
  return !written.empty() && Covers(written, RegionOf(read, depth), known);
}

}  // namespace cinn_ir
