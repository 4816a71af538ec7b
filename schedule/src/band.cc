#include "band.h"

#include <fmt/core.h>

#include <algorithm>

#include "edit.h"
#include "faults.h"
#include "names.h"

namespace cinn_ir::scheduling {
namespace {

bool MayTrap(const Expr& expr) {
  return AnyNode(expr, [](const Node& node) { return MayDivideByZero(node) || node.Is<Load>(); });
}

/// A Let can be evaluated again further in, if nothing in `scope` changes it or its value.
void TakeLet(const Step& step, const Let& let, const Site& site, const Stmt& scope, Band& band) {
  const std::string_view name = let.var->name.view();
  if (!let.value.defined() || EffectsOf(scope).writes_anything)
    step.Refuse(fmt::format("{} is defined between the loops, and may be assigned to", name));
  step.RequireStable(let.value, scope);
  const auto resolve = [&](Expr& expr) {
    if (!Mentions(expr, let.var)) return;
    if (!IsPure(let.value))
      step.Refuse(
          fmt::format("{} depends on {}, which is read between the loops", Show(expr), name));
    std::vector<LoopRange> loops;
    loops.reserve(site.loops.size());
    for (std::size_t depth = 0; depth < site.loops.size(); ++depth)
      loops.push_back(RangeOf(site.loop(depth)));
    RequireNoWrap(step, let.value, loops);
    expr = Replaced(expr, {{let.var, Converted(let.value, let.var.type())}});
  };
  for (For& loop : band.loops) {
    resolve(loop.begin);
    resolve(loop.end);
  }
  for (Expr& guard : band.guards) resolve(guard);
  band.lets.push_back(Make(let));
}

/// Takes what stands in `block` before and after `inner`.
void TakeNeighbours(const Step& step, const Block& block, const Stmt& inner, const Site& site,
                    const Stmt& scope, bool takes_lets, Band& band) {
  const Stmt* at = std::find_if(block.stmts.begin(), block.stmts.end(),
                                [&](const Stmt& stmt) { return stmt.SameAs(inner); });
  PoolVector<Stmt> after;
  for (const Stmt* stmt = at; stmt != block.stmts.begin();) {
    --stmt;
    if (!IsDeclaration(stmt->kind())) continue;
    if (!takes_lets || !stmt->Is<Let>())
      step.Refuse(fmt::format("{} is declared between the loops", NameOf(DefinedBy(*stmt)).view()));
    TakeLet(step, *stmt->As<Let>(), site, scope, band);
    after.insert(after.begin(), Make(*stmt->As<Let>()));
  }
  PoolVector<Stmt> before(block.stmts.begin(), at);
  if (before.size() > after.size() || !IsNothing(band.before)) {
    before.push_back(band.before);
    band.before = Sequence(before);
  }
  if (at + 1 != block.stmts.end() || !IsNothing(band.after)) {
    after.push_back(band.after);
    after.insert(after.end(), at + 1, block.stmts.end());
    band.after = Sequence(after);
  }
}

}  // namespace

Stmt Band::WithLets(Stmt body) const {
  for (const Stmt& let : lets) body = Sequence({let, body});
  return body;
}

Stmt Band::WithSides(const Step& step, const Site& site, const Stmt& chain) const {
  if (!has_sides()) return chain;
  const Leaves& leaves = site.owner->leaves();
  return Sequence({step.WithNewLoops(before, leaves), chain, step.WithNewLoops(after, leaves)});
}

Band TakeBand(const Step& step, const Site& site, std::size_t top, bool takes_lets) {
  Band band{{}, {}, Nothing(), Nothing()};
  band.loops.reserve(site.loops.size());
  for (std::size_t level = site.level() + 1; level-- > top;) {
    const Stmt& stmt = site.path[level];
    const auto wrap = [&](const auto& around) {
      for (Stmt* side : {&band.before, &band.after}) {
        if (!IsNothing(*side)) *side = around(*side);
      }
    };
    if (const auto* loop = stmt.As<For>()) {
      step.RequireStable(loop->begin, site.path[top]);
      step.RequireStable(loop->end, site.path[top]);
      band.loops.push_back(*loop);
      wrap([&](const Stmt& side) { return WithBody(*loop, side); });
    } else if (level == site.level()) {
      continue;
    } else if (const auto* block = stmt.As<Block>()) {
      if (block->stmts.size() > 1)
        TakeNeighbours(step, *block, site.path[level + 1], site, site.path[top], takes_lets, band);
    } else if (const auto* branch = stmt.As<IfThenElse>();
               branch != nullptr && IsNothing(branch->else_case)) {
      step.RequireStable(branch->condition, site.path[top]);
      std::vector<Expr> parts;
      AppendConjuncts(branch->condition, parts);
      band.guards.insert(band.guards.begin(), parts.begin(), parts.end());
      wrap([&](const Stmt& side) { return Guarded({branch->condition}, side); });
    } else {
      step.Refuse(fmt::format("{} stands between the loops",
                              branch != nullptr ? "an if with an else" : "a block or an alloc"));
    }
  }
  std::reverse(band.loops.begin(), band.loops.end());
  for (std::size_t i = 1; i < band.loops.size(); ++i) {
    // The guard that protects such a bound might not stay around it.
    const For& loop = band.loops[i];
    if (MayTrap(loop.begin) || MayTrap(loop.end)) {
      if (band.guards.empty()) continue;
      step.Refuse(fmt::format("the bounds of loop {} may rely on a guard", Stem(loop.var)));
    }
  }
  return band;
}

void RequireSeparable(const Step& step, const Site& site, std::size_t depth,
                      const AccessList& accesses) {
  const auto is_inside = [&](const Access& access) {
    return site.stmt().Is<For>() ? IsUnder(access, site, site.depth())
                                 : Contains(site.stmt(), access.statement);
  };
  const auto first = std::find_if(accesses.begin(), accesses.end(), is_inside);
  if (first == accesses.end()) return;
  const auto group = [&](const Access& access) {
    return is_inside(access) ? 1 : access.order < first->order ? 0 : 2;
  };
  PoolVector<std::pair<const Access*, int>> grouped;
  grouped.reserve(accesses.end() - accesses.begin());
  for (const Access& access : accesses) {
    if (IsUnder(access, site, depth)) grouped.emplace_back(&access, group(access));
  }
  for (const auto& [early, early_group] : grouped) {
    for (const auto& [late, late_group] : grouped) {
      if (late_group > early_group && late->order > early->order)
        step.RequireNotBefore(*late, *early, depth);
    }
  }
}

Stmt Assemble(const std::vector<For>& loops, const std::vector<Expr>& guards, const Stmt& body) {
  std::vector<std::vector<Expr>> inside(guards.empty() ? 0 : loops.size() + 1);
  for (const Expr& guard : guards) {
    // One that may trap stays inside every loop and after every guard that came before it.
    std::size_t count = loops.size();
    while (count > 1 && !MayTrap(guard) && !Mentions(guard, loops[count - 1].var)) --count;
    inside[count].push_back(guard);
  }
  Stmt result = body;
  for (std::size_t count = loops.size();; --count) {
    if (!inside.empty()) result = Guarded(inside[count], result);
    if (count == 0) return result;
    result = WithBody(loops[count - 1], result);
  }
}

}  // namespace cinn_ir::scheduling
