#include "normalize.h"

#include <cinn_ir/traverse.h>

#include <algorithm>

#include "indices.h"

namespace cinn_ir::proving {
namespace {

using Values = std::vector<std::pair<Var, Expr>>;

constexpr std::size_t kMostNewVars = 24;

class Normalizer {
 public:
  Normalizer(const Statement& statement, const Simplifier& symbols, Solver& solver)
      : statement_(statement), symbols_(symbols), solver_(solver), nest_(statement.nest) {}

  Nest Run() && {
    constexpr int kMostRounds = 500;
    for (int round = 0; round < kMostRounds; ++round) {
      if (SplitBounds() || StartAtZero() || AbsorbGuard()) continue;
      Survey();
      if (!JoinSplit() && !Unfuse() && !JoinSplitOfSize()) break;
    }
    if (statement_.write) CountByCell();
    const Simplifier known = KnownIn(nest_, symbols_);
    for (std::size_t i = 0; i < nest_.formulas.size(); ++i) {
      if (statement_.roles[i].is_passive) TidyFormula(i, known);
    }
    Simplifier ranges = symbols_;
    for (Bounds& each : nest_.bounds) {
      each = {each.var, ProductsByCases(each.begin, ranges), ProductsByCases(each.end, ranges)};
      ranges.Bind(each.var, each.begin, each.end);
    }
    for (std::vector<Expr>* exprs : {&nest_.guards, &nest_.formulas}) {
      for (Expr& expr : *exprs) expr = ProductsByCases(expr, ranges);
    }
    return std::move(nest_);
  }

 private:
  Var Fresh() { return Var("?v" + std::to_string(fresh_++), kInt64); }

  /// Visits the expressions that decide the coordinates.
  void ForEachActive(FunctionRef<void(Expr&)> visit) {
    for (Bounds& each : nest_.bounds) {
      visit(each.begin);
      visit(each.end);
    }
    for (Expr& guard : nest_.guards) visit(guard);
    for (std::size_t i = 0; i < nest_.formulas.size(); ++i) {
      if (!statement_.roles[i].is_passive) visit(nest_.formulas[i]);
    }
  }

  void TidyFormula(std::size_t i, const Simplifier& known) {
    Expr& formula = nest_.formulas[i];
    if (statement_.roles[i].under == kNone) {
      formula = Tidy(formula, known);
      return;
    }
    Simplifier under = known;
    for (int at = statement_.roles[i].under; at != kNone; at = statement_.roles[at].under) {
      under.Assume(nest_.formulas[at]);
    }
    formula = Tidy(formula, under);
  }

  /// `active` may differ from `values` where that gives the same results more simply. Each bound
  /// and guard is simplified only by those before it, so that together they still say the same.
  void Change(const Values& values, const Values& active) {
    ForEachActive([&](Expr& expr) { expr = Replace(expr, active); });
    for (Expr& counter : nest_.counters) counter = Replace(counter, values);
    Simplifier known = symbols_;
    for (Bounds& each : nest_.bounds) {
      each = {each.var, Tidy(each.begin, known), Tidy(each.end, known)};
      BindRange(known, each.var, each.begin, each.end);
    }
    for (const Expr& guard : std::exchange(nest_.guards, {})) {
      const Expr left = Tidy(guard, known);
      if (AsInteger(left) == 1) continue;
      AppendConjuncts(left, nest_.guards);
      known.Assume(left);
    }
    for (std::size_t i = 0; i < nest_.formulas.size(); ++i) {
      if (statement_.roles[i].is_passive) {
        nest_.formulas[i] = Replace(nest_.formulas[i], values);
      } else {
        TidyFormula(i, known);
      }
    }
  }
  void Change(const Values& values) { Change(values, values); }

  /// A tail in a bound, as in `min(4, 10 - i * 4)`, becomes a guard.
  bool SplitBounds() {
    for (Bounds& each : nest_.bounds) {
      for (Expr* bound : {&each.begin, &each.end}) {
        const bool is_end = bound == &each.end;
        if (bound->kind() != (is_end ? Kind::kMin : Kind::kMax)) continue;
        BinaryOp op = *AsBinary(*bound);
        if (!op.a.Is<IntImm>()) std::swap(op.a, op.b);
        if (!op.a.Is<IntImm>()) continue;
        nest_.guards.insert(nest_.guards.begin(),
                            MakeBinary(is_end ? Kind::kLT : Kind::kGE, each.var, op.b));
        *bound = op.a;
        return true;
      }
    }
    return false;
  }

  /// Also drops the loops that run once.
  bool StartAtZero() {
    Values values;
    for (auto each = nest_.bounds.begin(); each != nest_.bounds.end();) {
      const std::optional<std::int64_t> begin = AsInteger(each->begin);
      if (begin && AsInteger(each->end) == *begin + 1) {
        values.emplace_back(each->var, each->begin);
        each = nest_.bounds.erase(each);
        continue;
      }
      if (begin.value_or(0) != 0) {
        values.emplace_back(each->var, Plus(each->var, each->begin));
        *each = {each->var, Int(0), Less(each->end, each->begin)};
      }
      ++each;
    }
    if (!values.empty()) Change(values);
    return !values.empty();
  }

  bool IsAtMost(const Expr& a, const Expr& b) {
    if (symbols_.ProveNonNegative(symbols_.Linearize(Less(b, a)))) return true;
    if ((a.Is<IntImm>() && b.Is<IntImm>()) || !nest_.IsFixed(a) || !nest_.IsFixed(b)) return false;
    return solver_.Where({}, {Make(GT{a, b})}).IsEmpty();
  }

  /// A guard on one variable alone becomes its bound.
  bool AbsorbGuard() {
    for (auto guard = nest_.guards.begin(); guard != nest_.guards.end(); ++guard) {
      const std::optional<Linear> slack = symbols_.Slack(*guard);
      for (std::size_t i = 0; slack && i < nest_.bounds.size(); ++i) {
        Bounds& each = nest_.bounds[i];
        const std::int64_t factor = slack->FactorOf(each.var);
        if (factor == 0) continue;
        const Expr rest = Linear(*slack).AddTerm(each.var, -factor).ToExpr(kInt64);
        if (!nest_.IsFixed(rest)) break;
        const Expr limit = Quotient(rest, Int(std::abs(factor)));
        const Expr bound = Tidy(factor < 0 ? Plus(limit, Int(1)) : Less(Int(0), limit), symbols_);
        if (!(factor < 0 ? IsAtMost(bound, each.end) : IsAtMost(each.begin, bound))) break;
        (factor < 0 ? each.end : each.begin) = bound;
        nest_.guards.erase(guard);
        Change({});
        return true;
      }
    }
    return false;
  }

  /// Lists every sum in the active expressions, those inside quotients too.
  void Survey() {
    sums_.clear();
    ForEachActive([&](Expr& expr) { AddSums(expr); });
  }

  void AddSums(const Expr& expr) {
    const auto add_children = [&](const Expr& parent) {
      ForEachChild(parent, [&](const Node& child, Role) { AddSums(Downcast<Expr>(child)); });
    };
    if (expr.Is<IntImm>()) return;
    const bool compares = IsComparison(expr.kind());
    if (expr.type() == kBool && !compares) return add_children(expr);
    const Linear sum =
        plain_.Linearize(compares ? Less(AsBinary(expr)->a, AsBinary(expr)->b) : expr);
    sums_.push_back(sum);
    for (const Linear::Term& term : sum.terms) {
      if (!term.atom.Is<VarNode>()) add_children(term.atom);
    }
  }

  /// Makes one variable of `outer * extent + inner`.
  void Join(std::size_t outer, std::size_t inner) {
    const Bounds high = nest_.bounds[outer];
    const Bounds low = nest_.bounds[inner];
    const Var whole = Fresh();
    nest_.bounds[outer] = {whole, Times(high.begin, low.end), Times(high.end, low.end)};
    nest_.bounds.erase(nest_.bounds.begin() + static_cast<std::ptrdiff_t>(inner));
    Change({{high.var, Quotient(whole, low.end)}, {low.var, Remainder(whole, low.end)}},
           {{high.var, Int(0)}, {low.var, whole}});
  }

  bool JoinSplit() {
    std::vector<Numbers> factors;
    for (const Bounds& each : nest_.bounds) {
      Numbers& of_var = factors.emplace_back();
      for (const Linear& sum : sums_) of_var.push_back(sum.FactorOf(each.var));
    }
    for (std::size_t inner = factors.size(); inner-- > 0;) {
      const std::int64_t extent = AsInteger(nest_.bounds[inner].end).value_or(0);
      if (AsInteger(nest_.bounds[inner].begin) != 0 || extent < 2 ||
          std::ranges::count(factors[inner], 0) == std::ssize(sums_)) {
        continue;
      }
      const auto is_multiple = [&](std::int64_t high, std::int64_t low) {
        return high % extent == 0 && high / extent == low;
      };
      for (std::size_t outer = 0; outer < factors.size(); ++outer) {
        if (!std::ranges::equal(factors[outer], factors[inner], is_multiple)) continue;
        Join(outer, inner);
        return true;
      }
    }
    return false;
  }

  /// The same, where the inner extent is a size.
  bool JoinSplitOfSize() {
    for (std::size_t inner = nest_.bounds.size(); inner-- > 0;) {
      const Bounds low = nest_.bounds[inner];
      if (AsInteger(low.begin) != 0 || low.end.Is<IntImm>() || !nest_.IsFixed(low.end)) continue;
      for (std::size_t outer = 0; outer < nest_.bounds.size(); ++outer) {
        const Bounds high = nest_.bounds[outer];
        const bool runs_forward = symbols_.Prove(Make(GE{low.end, Int(0)})) ||
                                  symbols_.Prove(Make(GE{high.end, high.begin}));
        if (outer == inner || !runs_forward) continue;
        const Values shifted = {{low.var, Less(low.var, Times(high.var, low.end))}};
        bool is_used = false;
        bool is_apart = false;
        ForEachActive([&](Expr& expr) {
          is_used |= Mentions(expr, high.var);
          is_apart = is_apart || Mentions(Tidy(Replace(expr, shifted), symbols_), high.var);
        });
        if (!is_used || is_apart) continue;
        Join(outer, inner);
        return true;
      }
    }
    return false;
  }

  /// Makes two variables of one that is divided.
  bool Unfuse() {
    if (nest_.bounds.size() > statement_.loops.size() + kMostNewVars) return false;
    for (const bool by_literal : {true, false}) {
      for (const Linear& sum : sums_) {
        for (const Linear::Term& term : sum.terms) {
          if (!term.atom.Is<FloorDiv>() && !term.atom.Is<FloorMod>()) continue;
          const BinaryOp op = *AsBinary(term.atom);
          if (op.b.Is<IntImm>() == by_literal && Unfuse(op.a, op.b)) return true;
        }
      }
    }
    return false;
  }

  bool Unfuse(const Expr& dividend, const Expr& divisor) {
    const auto fused = std::ranges::find_if(
        nest_.bounds, [&](const Bounds& each) { return each.var.SameAs(dividend); });
    if (fused == nest_.bounds.end() || AsInteger(fused->begin) != 0 || !nest_.IsFixed(divisor)) {
      return false;
    }
    const Var whole = fused->var;
    const Expr end = fused->end;
    const Var outer = Fresh();
    const Var inner = Fresh();
    Expr count;
    if (divisor.Is<IntImm>()) {
      // The simplifier cancels no larger divisor.
      if (*AsInteger(divisor) < 2 || *AsInteger(divisor) > INT32_MAX) return false;
      count = Quotient(Plus(end, Less(divisor, Int(1))), divisor);
      nest_.guards.insert(nest_.guards.begin(), Make(LT{whole, end}));
    } else {
      const Linear by = plain_.Linearize(divisor);
      const auto [quotient, rest] = DivideTerms(plain_.Linearize(end), by);
      if (rest.AsConstant() != 0) return false;
      if (!symbols_.ProveNonNegative(by) && !symbols_.ProveNonNegative(quotient)) return false;
      count = quotient.ToExpr(kInt64);
    }
    *fused = {inner, Int(0), divisor};
    nest_.bounds.insert(fused, {outer, Int(0), count});
    Change({{whole, Plus(Times(outer, divisor), inner)}});
    return true;
  }

  void CountByCell() {
    const std::vector<int>& cell = statement_.write->cell;
    for (std::size_t i = 0; i < cell.size(); ++i) {
      const Linear index = plain_.Linearize(nest_.formulas[cell[i]]);
      for (auto each = nest_.bounds.rbegin(); each != nest_.bounds.rend(); ++each) {
        const std::int64_t sign = index.FactorOf(each->var);
        if (std::abs(sign) != 1 || IsCellVar(each->var)) continue;
        const Expr rest = Linear(index).AddTerm(each->var, -sign).ToExpr(kInt64);
        const Bounds old{each->var, each->begin, each->end};
        if (Mentions(rest, old.var)) continue;
        const Var var("?c" + std::to_string(i), kInt64);
        if (sign > 0 && AsInteger(rest) == 0) {
          each->var = var;
          Rename({{old.var, var}});
        } else if (sign > 0) {
          *each = {var, Plus(old.begin, rest), Plus(old.end, rest)};
          Change({{old.var, Less(var, rest)}});
        } else {
          const Expr top = Plus(rest, Int(1));
          *each = {var, Less(top, old.end), Less(top, old.begin)};
          Change({{old.var, Less(rest, var)}});
        }
        break;
      }
    }
  }

  void Rename(const Values& values) {
    for (Bounds& each : nest_.bounds) {
      each = {each.var, Replace(each.begin, values), Replace(each.end, values)};
    }
    for (std::vector<Expr>* exprs : {&nest_.guards, &nest_.formulas, &nest_.counters}) {
      for (Expr& expr : *exprs) expr = Replace(expr, values);
    }
  }

  const Statement& statement_;
  const Simplifier& symbols_;
  const Simplifier plain_;
  Solver& solver_;
  Nest nest_;
  std::vector<Linear> sums_;
  int fresh_ = 0;
};

}  // namespace

Nest Normalize(const Statement& statement, const Simplifier& symbols, Solver& solver) {
  return Normalizer(statement, symbols, solver).Run();
}

bool IsCellVar(const Node& var) { return NameOf(var).view().starts_with("?c"); }

std::size_t DimensionOf(const Var& cell_var) { return std::stoul(cell_var->name.str().substr(2)); }

Simplifier KnownIn(const Nest& nest, Simplifier symbols) {
  for (const Bounds& each : nest.bounds) BindRange(symbols, each.var, each.begin, each.end);
  for (const Expr& guard : nest.guards) symbols.Assume(guard);
  return symbols;
}

}  // namespace cinn_ir::proving
