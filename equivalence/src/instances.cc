#include "instances.h"

#include <algorithm>

#include "indices.h"
#include "normalize.h"

namespace cinn_ir::proving {
namespace {

/// The solver takes a product of sizes for one more size, and must be told what it can be.
void AppendProductLaws(const Expr& expr, const Nest& nest, std::vector<Expr>& laws) {
  AnyNode(expr, [&](const Node& node) {
    const auto* product = node.As<Mul>();
    if (product == nullptr || product->b.Is<IntImm>() || product->a.Is<IntImm>()) return false;
    const auto whole = Downcast<Expr>(node);
    if (!nest.IsFixed(whole)) return false;
    const Expr has_zero = Make(Or{Make(EQ{product->a, Int(0)}), Make(EQ{product->b, Int(0)})});
    laws.push_back(Make(Or{Make(Not{has_zero}), Make(EQ{whole, Int(0)})}));
    for (const auto& [factor, size] :
         {std::pair(product->a, product->b), {product->b, product->a}}) {
      const auto* quotient = factor.As<FloorDiv>();
      if (quotient == nullptr || !SameExpr(quotient->b, size)) continue;
      laws.push_back(
          Make(Or{Make(LE{size, Int(0)}), InRange(quotient->a, whole, Plus(whole, size))}));
    }
    return false;
  });
}

}  // namespace

Instances::Instances(const Model& model, const Signature& signature, Solver& solver,
                     const Deadline& deadline)
    : model_(model),
      solver_(solver),
      deadline_(deadline),
      known_(signature.Known()),
      entries_(model.statements.size()) {
  for (const auto& [var, range] : signature.symbols) {
    if (range.is_bounded())
      symbol_ranges_.push_back(InRange(var, Int(range.min), Int(range.max + 1)));
  }
  symbols_ = solver.Where({}, symbol_ranges_);
}

Instances::Entry& Instances::Of(int statement) {
  deadline_.Tick();
  std::unique_ptr<Entry>& entry = entries_[statement];
  if (!entry) {
    const Nest nest = Normalize(model_.statements[statement], known_, solver_);
    entry = std::make_unique<Entry>(Entry{nest, nest.Vars(), KnownIn(nest, known_)});
  }
  return *entry;
}

Simplifier Instances::KnownAsWritten(int statement) const {
  return KnownIn(model_.statements[statement].nest, known_);
}

Set Instances::ConsistentSymbols() {
  std::vector<Expr> laws;
  for (int statement = 0; !symbol_ranges_.empty() && statement < std::ssize(entries_);
       ++statement) {
    for (const Bounds& each : NestOf(statement).bounds)
      AppendProductLaws(each.end, NestOf(statement), laws);
  }
  return solver_.Where({}, laws);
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
    AppendProductLaws(each.end, entry.nest, conditions);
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

RangeTree::Ranges Instances::RangesOf(const Site& site) {
  Entry& entry = Of(site.statement);
  RangeTree::Ranges ranges;
  for (const int index : site.access->cell) {
    const auto [found, is_new] = entry.ranges.try_emplace(index);
    if (is_new) found->second = entry.known.Bounds(entry.nest.formulas[index]);
    ranges.push_back(found->second);
  }
  return ranges;
}

std::vector<int> Instances::WritersNear(const Site& site) {
  const std::vector<int>& writers = model_.arrays[site.access->array].writers;
  std::vector<int> near;
  if (writers.empty()) return near;
  const auto written = [&](std::size_t position) { return RangesOf(WriteOf(writers[position])); };
  const RangeTree& tree =
      written_.try_emplace(site.access->array, writers.size(), written).first->second;
  for (const std::size_t position : tree.Meeting(RangesOf(site))) near.push_back(writers[position]);
  return near;
}

bool Instances::MayMeet(const Site& a, const Site& b, std::size_t depth) const {
  const Nest& first = model_.statements[a.statement].nest;
  const Nest& second = model_.statements[b.statement].nest;
  const Simplifier plain;
  for (std::size_t i = 0; depth > 0 && i < a.access->cell.size(); ++i) {
    const Expr& index = first.formulas[a.access->cell[i]];
    const auto moves_it = [&](const Bounds& each) { return Mentions(index, each.var); };
    if (std::any_of(first.bounds.begin() + static_cast<std::ptrdiff_t>(depth), first.bounds.end(),
                    moves_it))
      continue;
    const Linear gap = plain.Linearize(index) - plain.Linearize(second.formulas[b.access->cell[i]]);
    if (gap.AsConstant().value_or(0) != 0) return false;
  }
  return true;
}

Relation Instances::Meeting(const Site& a, const Site& b, std::size_t depth) {
  const Nest& first = NestOf(a.statement);
  const Nest& second = NestOf(b.statement);
  const bool both_write = IsWrite(a) && IsWrite(b);
  Solver::ExprPairs equal = TimesOf(a.statement, b.statement, {0, depth, both_write}, false);
  // Where the element decides a loop on both sides alike, it is equal anyway.
  std::vector<std::pair<Var, Expr>> element;
  for (const Var& var : VarsOf(b.statement)) {
    const bool is_known = IsWrite(b) && IsCellVar(var);
    element.emplace_back(
        var, is_known ? first.formulas[a.access->cell[DimensionOf(var)]] : Var("?open", kInt64));
  }
  std::erase_if(
      equal, [&](const auto& time) { return SameExpr(time.first, Replace(time.second, element)); });
  for (std::size_t i = 0; i < a.access->cell.size(); ++i) {
    equal.emplace_back(first.formulas[a.access->cell[i]], second.formulas[b.access->cell[i]]);
  }
  for (const std::size_t owner : model_.OwnerLoops(a.statement, a.access->array)) {
    const Name& axis = model_.AxisAt(a.statement, owner);
    if (const std::optional<std::size_t> other = model_.LoopOn(b.statement, axis)) {
      equal.emplace_back(Counter(a.statement, owner), Counter(b.statement, *other));
    }
  }
  return Compare(a.statement, b.statement, Kind::kEQ, equal)
      .From(Domain(a.statement, a.access->under))
      .To(Domain(b.statement, b.access->under));
}

Relation Instances::Compare(int a, int b, Kind comparison, const Solver::ExprPairs& pairs) {
  return solver_.Compare(VarsOf(a), VarsOf(b), comparison, pairs);
}

Instances::Ordered Instances::Order(Relation pairs, int a, int b, const Loops& loops,
                                    Kind comparison) {
  Ordered ordered;
  for (const auto& time : TimesOf(a, b, loops)) {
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
