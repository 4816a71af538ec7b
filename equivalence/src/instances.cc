#include "instances.h"

#include <algorithm>

#include "indices.h"
#include "normalize.h"

namespace cinn_ir::proving {
namespace {

/// `x`, if these are `x / n` and `x % n`.
Expr Whole(const Expr& high, const Expr& low) {
  const auto* quotient = high.As<FloorDiv>();
  const auto* remainder = low.As<FloorMod>();
  const bool joins = quotient != nullptr && remainder != nullptr &&
                     SameExpr(quotient->a, remainder->a) && SameExpr(quotient->b, remainder->b);
  return joins ? quotient->a : Expr();
}

bool DividesBySize(const Expr& expr) {
  return AnyNode(expr, [](const Node& node) {
    return (node.Is<FloorDiv>() || node.Is<FloorMod>()) && !AsBinary(node)->b.Is<IntImm>();
  });
}

}  // namespace

Instances::Instances(const Model& model, const Signature& signature, Solver& solver)
    : model_(model), solver_(solver), known_(signature.Known()), entries_(model.statements.size()) {
  for (const auto& [var, range] : signature.symbols) {
    if (range.is_bounded())
      symbol_ranges_.push_back(InRange(var, Int(range.min), Int(range.max + 1)));
  }
  symbols_ = solver.Where({}, symbol_ranges_);
}

Instances::Entry& Instances::Of(int statement) {
  std::unique_ptr<Entry>& entry = entries_[statement];
  if (!entry) {
    const Nest nest = Normalize(model_.statements[statement], known_, solver_);
    entry = std::make_unique<Entry>(Entry{nest, nest.Vars(), KnownIn(nest, known_)});
  }
  return *entry;
}

const Set& Instances::Domain(int statement, int under) {
  Entry& entry = Of(statement);
  Set& domain = entry.domains[under];
  if (domain.defined()) return domain;
  if (under != kNone) {
    const Set& outer = Domain(statement, model_.statements[statement].roles[under].under);
    return domain = (outer & Where(statement, under)).Coalesced();
  }
  std::vector<Expr> conditions = symbol_ranges_;
  for (const Bounds& each : entry.nest.bounds) {
    conditions.push_back(InRange(each.var, each.begin, each.end));
  }
  conditions.insert(conditions.end(), entry.nest.guards.begin(), entry.nest.guards.end());
  return domain = solver_.Where(entry.vars, conditions);
}

Set Instances::Where(int statement, int formula, bool holds) {
  const Expr& condition = NestOf(statement).formulas[formula];
  return solver_.Where(VarsOf(statement), {holds ? condition : Expr(Make(Not{condition}))});
}

Relation Instances::Values(int statement, const std::vector<int>& formulas) {
  std::vector<Expr> values;
  for (const int formula : formulas) values.push_back(NestOf(statement).formulas[formula]);
  return solver_.Function(VarsOf(statement), values);
}

bool Instances::WritesOnce(int statement) {
  return std::ranges::all_of(VarsOf(statement), IsCellVar);
}

bool Instances::MayMeet(const Site& a, const Site& b) {
  const auto range = [&](const Site& site, std::size_t i) {
    Entry& entry = Of(site.statement);
    const auto [found, is_new] = entry.ranges.try_emplace(site.access->cell[i]);
    if (is_new) found->second = entry.known.Bounds(entry.nest.formulas[found->first]);
    return found->second;
  };
  for (std::size_t i = 0; i < a.access->cell.size(); ++i) {
    if (range(a, i).max < range(b, i).min || range(b, i).max < range(a, i).min) return false;
  }
  return true;
}

Relation Instances::Meeting(const Site& a, const Site& b, std::size_t depth) {
  const Nest& first = NestOf(a.statement);
  const Nest& second = NestOf(b.statement);
  const bool both_write = IsWrite(a) && IsWrite(b);
  Solver::ExprPairs equal = Times(a.statement, b.statement, {0, depth, both_write}, false);
  for (std::size_t i = 0; i < a.access->cell.size(); ++i) {
    equal.emplace_back(first.formulas[a.access->cell[i]], second.formulas[b.access->cell[i]]);
  }
  for (const std::size_t owner : model_.OwnerLoops(a.statement, a.access->array)) {
    const Name& axis = model_.loops[model_.statements[a.statement].loops[owner]].axis;
    if (const std::optional<std::size_t> other = model_.LoopOn(b.statement, axis)) {
      equal.emplace_back(first.counters[owner], second.counters[*other]);
    }
  }
  return Compare(a.statement, b.statement, Kind::kEQ, equal)
      .From(Domain(a.statement, a.access->under))
      .To(Domain(b.statement, b.access->under));
}

/// `i * n + j` orders as the digits i and j do, which are affine.
void Instances::AppendDigits(int a, int b, const std::pair<Expr, Expr>& time,
                             Solver::ExprPairs& digits) {
  if (!IsNonlinear(time.first) && !IsNonlinear(time.second)) return digits.push_back(time);
  const Simplifier& first = Of(a).known;
  const Simplifier& second = Of(b).known;
  const std::pair<Expr, Expr> tidy = {Tidy(time.first, first), Tidy(time.second, second)};
  for (const Var& var : VarsOf(a)) {
    const Linear stride = DivideTerms(first.Linearize(tidy.first), Linear::Atom(var)).first;
    const Expr by = stride.ToExpr(kInt64);
    const auto is_in_stride = [&](const Var& other) { return Mentions(by, other); };
    if (stride.terms.empty() || std::ranges::any_of(VarsOf(a), is_in_stride)) continue;
    const std::pair high(Tidy(Quotient(tidy.first, by), first),
                         Tidy(Quotient(tidy.second, by), second));
    const std::pair low(Tidy(Remainder(tidy.first, by), first),
                        Tidy(Remainder(tidy.second, by), second));
    if (std::ranges::any_of(std::array{high.first, high.second, low.first, low.second},
                            DividesBySize)) {
      continue;
    }
    AppendDigits(a, b, high, digits);
    return AppendDigits(a, b, low, digits);
  }
  digits.push_back(tidy);
}

Solver::ExprPairs Instances::Times(int a, int b, const Loops& loops, bool keeps_order) {
  const auto is_settled = [&](const Expr& first, const Expr& second) {
    return SameExpr(first, second) && std::ranges::none_of(VarsOf(a), [&](const Var& var) {
             return Mentions(first, var) && !(loops.same_cell && IsCellVar(var));
           });
  };
  Solver::ExprPairs times;
  for (std::size_t depth = loops.from; depth < loops.to; ++depth) {
    const Expr& first = NestOf(a).counters[depth];
    const Expr& second = NestOf(b).counters[depth];
    if (!is_settled(first, second)) times.emplace_back(first, second);
  }
  const auto join_one = [&] {
    for (std::size_t high = 0; high < times.size(); ++high) {
      for (std::size_t low = 0; low < times.size(); ++low) {
        if (keeps_order && low != high + 1) continue;
        const std::pair whole(Whole(times[high].first, times[low].first),
                              Whole(times[high].second, times[low].second));
        if (!whole.first.defined() || !whole.second.defined()) continue;
        times[high] = whole;
        times.erase(times.begin() + static_cast<std::ptrdiff_t>(low));
        return true;
      }
    }
    return false;
  };
  while (join_one()) {
  }
  Solver::ExprPairs digits;
  for (const auto& time : times) AppendDigits(a, b, time, digits);
  std::erase_if(digits, [&](const auto& digit) { return is_settled(digit.first, digit.second); });
  return digits;
}

Relation Instances::Compare(int a, int b, Kind comparison, const Solver::ExprPairs& pairs) {
  return solver_.Compare(VarsOf(a), VarsOf(b), comparison, pairs);
}

Instances::Ordered Instances::Order(Relation pairs, int a, int b, const Loops& loops,
                                    Kind comparison) {
  Ordered ordered;
  for (const auto& time : Times(a, b, loops)) {
    const Relation apart = pairs & Compare(a, b, comparison, {time});
    if (!apart.IsEmpty()) ordered.apart.push_back(apart);
    pairs = pairs & Compare(a, b, Kind::kEQ, {time});
  }
  ordered.together = std::move(pairs);
  return ordered;
}

Relation Instances::InOrder(const Relation& pairs, int a, int b, std::size_t depth, Kind comparison,
                            bool same_cell) {
  const Ordered ordered =
      Order(pairs, a, b, {depth, model_.CommonDepth(a, b), same_cell}, comparison);
  Relation found;
  for (const Relation& apart : ordered.apart) Unite(found, apart);
  if ((comparison == Kind::kLT ? a < b : a > b) && !ordered.together.IsEmpty()) {
    Unite(found, ordered.together);
  }
  return found;
}

}  // namespace cinn_ir::proving
