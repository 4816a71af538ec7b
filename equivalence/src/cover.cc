#include "cover.h"

#include <algorithm>

#include "indices.h"

namespace cinn_ir::proving {

bool IsCoveredOnce(const Model& model, const Instances::Site& read, int writer, std::size_t depth,
                   Simplifier known) {
  const Statement& reader = model.statements[read.statement];
  const Nest& nest = model.statements[writer].nest;
  const std::vector<int>& cell = model.statements[writer].write->cell;
  const std::vector<std::size_t> owners = model.OwnerLoops(writer, read.access->array);
  if (!owners.empty() && owners.back() >= depth) return false;
  for (int under = read.access->under; under != kNone; under = reader.roles[under].under) {
    known.Assume(reader.nest.formulas[under]);
  }
  const auto wanted = [&](std::size_t i) { return reader.nest.formulas[read.access->cell[i]]; };
  const Simplifier plain;
  std::vector<std::pair<Var, Expr>> values;
  for (auto each = nest.bounds.begin() + static_cast<std::ptrdiff_t>(depth);
       each != nest.bounds.end(); ++each) {
    // The value that `atom` must have, if some index is that atom and what is known already.
    const auto solve = [&](const Expr& atom) -> Expr {
      for (std::size_t i = 0; i < cell.size(); ++i) {
        Linear index = plain.Linearize(nest.formulas[cell[i]]);
        const std::int64_t sign = index.FactorOf(atom);
        if (std::abs(sign) != 1) continue;
        const Expr rest = index.AddTerm(atom, -sign).ToExpr(kInt64);
        if (std::none_of(each, nest.bounds.end(),
                         [&](const Bounds& open) { return Mentions(rest, open.var); }))
          return Times(Less(wanted(i), Replace(rest, values)), Int(sign));
      }
      return {};
    };
    Expr value = plain.Linearize(Less(each->end, each->begin)).AsConstant() == 1
                     ? Replace(each->begin, values)
                     : solve(each->var);
    // A fused loop is given by its quotient and its remainder.
    for (std::size_t i = 0; i < cell.size() && !value.defined(); ++i) {
      AnyNode(nest.formulas[cell[i]], [&](const Node& node) {
        const auto* low = node.As<FloorMod>();
        if (low == nullptr || !low->a.SameAs(each->var) || !(AsInteger(low->b) > 0)) return false;
        const Expr quotient = solve(Make(FloorDiv{low->a, low->b}));
        const Expr remainder = solve(Downcast<Expr>(node));
        if (quotient.defined() && remainder.defined())
          value = Plus(Times(quotient, low->b), remainder);
        return true;
      });
    }
    if (!value.defined() ||
        !known.Prove(InRange(value, Replace(each->begin, values), Replace(each->end, values)))) {
      return false;
    }
    values.emplace_back(each->var, value);
  }
  for (std::size_t i = 0; i < cell.size(); ++i) {
    if (known.Linearize(Less(Replace(nest.formulas[cell[i]], values), wanted(i))).AsConstant() != 0)
      return false;
  }
  return std::ranges::all_of(nest.guards, [&](const Expr& written) {
    const Expr guard = Replace(written, values);
    return std::ranges::any_of(reader.nest.guards,
                               [&](const Expr& own) { return SameExpr(own, guard); }) ||
           known.Prove(guard);
  });
}

}  // namespace cinn_ir::proving
