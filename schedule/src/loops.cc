// Primitives that reshape loops.
#include <cinn_ir/numbers.h>
#include <fmt/core.h>

#include <algorithm>

#include "band.h"
#include "edit.h"
#include "faults.h"
#include "names.h"
#include "primitives.h"

namespace cinn_ir::scheduling {
namespace {

/// The type of a loop's literals. A dump's variable may have none.
Type LiteralType(const Step& step, const For& loop) {
  const Type type = loop.var.type();
  if (type.is_unknown())
    return loop.begin.type() == kInt64 || loop.end.type() == kInt64 ? kInt64 : kInt32;
  RequireWideCounter(step, loop.var, loop.begin);
  return type;
}

Linear ExtentOf(const For& loop, const Simplifier& known) {
  return known.Linearize(loop.end) - known.Linearize(loop.begin);
}

std::int64_t Product(const Step& step, std::int64_t a, std::int64_t b, Type type) {
  std::int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product) || !FitsSigned(type, product)) {
    step.Refuse(fmt::format("{} * {} iterations overflow {}", a, b, type.ToString()));
  }
  return product;
}

/// The outer part stays parallel or bound, the inner part vectorized, and every part unrolled.
For PartOf(const Step& step, const For& whole, std::size_t index, std::size_t count,
           const Expr& extent, Type type) {
  For part{
      step.NewLoopVar(std::string(Stem(whole.var)) + "_" + std::to_string(index), whole.var.type()),
      Expr::Int(type, 0),
      extent,
      {}};
  if (whole.kind == ForKind::kUnrolled ||
      index == (whole.kind == ForKind::kVectorized ? count - 1 : 0)) {
    part.kind = whole.kind;
    part.thread_axis = whole.thread_axis;
    part.vector_factor = static_cast<std::int32_t>(std::min<std::int64_t>(
        whole.vector_factor, std::max<std::int64_t>(1, AsInteger(extent).value_or(INT32_MAX))));
  }
  if (index == 0) part.attrs = whole.attrs;
  return part;
}

const Site& Innermost(const Step& step, const std::vector<Site>& loops) {
  const Site& deepest =
      *std::max_element(loops.begin(), loops.end(),
                        [](const Site& a, const Site& b) { return a.depth() < b.depth(); });
  PoolVector<bool> listed(deepest.loops.size());
  for (const Site& loop : loops) {
    if (CommonDepth(loop, deepest) != loop.loops.size())
      step.Refuse("they are not nested in one another");
    if (listed[loop.depth()])
      step.Refuse(fmt::format("loop {} is listed twice", Stem(loop.loop().var)));
    listed[loop.depth()] = true;
  }
  return deepest;
}

void RequireBoundsOutside(const Step& step, const For& loop, const For& other) {
  if (Mentions(loop.begin, other.var) || Mentions(loop.end, other.var)) {
    step.Refuse(
        fmt::format("the bounds of loop {} depend on loop {}", Stem(loop.var), Stem(other.var)));
  }
}

/// `order` lists the depths from `top` on, as they will be nested.
void ReorderFrom(Step& step, const Site& deepest, std::size_t top, const DepthList& order) {
  const Band band = TakeBand(step, deepest, deepest.loops[top], /*takes_lets=*/true);
  std::vector<For> loops;
  loops.reserve(order.size());
  for (const std::size_t depth : order) {
    for (const For& outer : loops) RequireBoundsOutside(step, outer, band.loops[depth - top]);
    loops.push_back(band.loops[depth - top]);
    if (depth != top + loops.size() - 1 &&
        (!IsPure(loops.back().begin) || !IsPure(loops.back().end))) {
      step.Refuse(fmt::format("the bounds of loop {} read memory", Stem(loops.back().var)));
    }
  }
  const AccessList accesses = step.program.AccessesIn(deepest.nest);
  if (band.has_sides()) RequireSeparable(step, deepest, top, accesses);
  const IterationPairs swapped{
      .same = top, .a_first = Depths(top, deepest.loops.size()), .b_first = order};
  for (const Access& a : accesses) {
    if (!IsUnder(a, deepest, deepest.depth())) continue;
    const bool is_free = a.update.defined() && MayReassociate(step, a);
    for (const Access& b : accesses) {
      if (!MayConflict(a, b)) continue;
      const bool reassociates = is_free && a.update.SameAs(b.update);
      if (!reassociates && IsUnder(b, deepest, deepest.depth()))
        step.RequireNoConflict(a, b, swapped);
    }
  }
  const Stmt chain = Assemble(loops, band.guards, band.WithLets(deepest.loop().body));
  step.program.Reshape(deepest, deepest.loops[top], band.WithSides(step, deepest, chain));
}

}  // namespace

std::vector<Var> Split(Step& step, const Site& site, IRSchedule::Factors factors) {
  const For& loop = site.loop();
  const Type type = LiteralType(step, loop);
  step.RequireStable(loop.begin, site.stmt());
  step.RequireStable(loop.end, site.stmt());
  const auto inferred = std::find(factors.begin(), factors.end(), -1);
  std::int64_t product = 1;
  if (factors.empty()) step.Refuse("no factors are given");
  for (auto factor = factors.begin(); factor != factors.end(); ++factor) {
    if (factor == inferred) continue;
    if (*factor <= 0) step.Refuse("factors must be positive, but for one -1");
    product = Product(step, product, *factor, type);
  }
  Simplifier known = step.program.KnownOutside(site, site.level());
  const Linear extent = ExtentOf(loop, known);
  if (inferred == factors.end() && !known.ProveNonNegative(product - extent)) {
    step.Refuse(fmt::format("the factors give {} iterations, but the loop has {}", product,
                            Show(extent.ToExpr(type))),
                "make one factor -1");
  }
  Linear rest = known.Divide(Kind::kDiv, extent + (product - 1), product, type);
  if (const std::optional<std::int64_t> count = rest.AsConstant()) {
    rest = std::max<std::int64_t>(*count, 0);
    const std::int64_t total =
        Product(step, product, inferred == factors.end() ? 1 : rest.constant, type);
    if (const std::int64_t begin = AsInteger(loop.begin).value_or(0);
        begin > 0 && total > (type == kInt32 ? INT32_MAX : INT64_MAX) - begin) {
      step.Refuse("the tail would overflow " + type.ToString());
    }
  }

  std::vector<For> parts;
  std::vector<Var> vars;
  parts.reserve(factors.size());
  vars.reserve(factors.size());
  Linear offset;
  for (auto factor = factors.begin(); factor != factors.end(); ++factor) {
    const Linear size = factor == inferred ? rest : Linear(*factor);
    parts.push_back(PartOf(step, loop, parts.size(), factors.size(), size.ToExpr(type), type));
    vars.push_back(parts.back().var);
    if (size.terms.empty() || offset.terms.empty()) {
      offset = Linear().Add(offset, size.constant);
    } else {
      offset = Linear::Atom(Make(Mul{offset.ToExpr(type), parts.back().end}));
    }
    offset.AddTerm(vars.back(), 1);
  }
  const Expr value = (offset + known.Linearize(loop.begin)).ToExpr(type);
  Stmt body = Replaced(loop.body, {{loop.var, value}}, site.owner->leaves());
  const bool divides =
      inferred != factors.end() && (extent - Linear().Add(rest, product)).AsConstant() == 0;
  if (!divides) {
    // Past a symbolic begin, the tail's own values might overflow.
    body = Guarded({AsInteger(loop.begin) ? Make(LT{value, loop.end})
                                          : Make(LT{offset.ToExpr(type), extent.ToExpr(type)})},
                   body);
  }
  step.program.Replace(site, Tidy(Assemble(parts, {}, body), known));
  return vars;
}

Var Fuse(Step& step, const std::vector<Site>& loops, bool is_flat) {
  const Site& deepest = Innermost(step, loops);
  const std::size_t top = loops[0].depth();
  for (std::size_t i = 1; i < loops.size(); ++i) {
    if (loops[i].depth() != top + i)
      step.Refuse("they are not adjacent, outermost first", "reorder them first");
  }
  const Band band = TakeBand(step, deepest, deepest.loops[top], /*takes_lets=*/true);
  if (band.has_sides()) {
    RequireSeparable(step, deepest, top, step.program.AccessesIn(deepest.nest));
  }
  For fused = band.loops[0];
  Type type = kInt32;
  std::string name;
  for (const For& loop : band.loops) {
    for (const For& other : band.loops) RequireBoundsOutside(step, loop, other);
    if (!IsPure(loop.begin) || !IsPure(loop.end))
      step.Refuse(fmt::format("the bounds of loop {} read memory", Stem(loop.var)));
    if (LiteralType(step, loop) == kInt64) type = kInt64;
    if (IsConcurrent(loop.kind) &&
        (loop.kind != fused.kind || loop.thread_axis != fused.thread_axis)) {
      step.Refuse(
          fmt::format("loop {} is of another kind than loop {}", Stem(loop.var), Stem(fused.var)));
    }
    name.append(Stem(loop.var)).append("_");
  }
  fused.var = step.NewLoopVar(is_flat ? "flat_" + std::string(Stem(fused.var)) : name + "fused",
                              fused.var.type().is_unknown() ? kUnknownType : type);
  Simplifier known = step.program.KnownOutside(deepest, deepest.loops[top]);
  Substitution values;
  values.reserve(band.loops.size());
  Expr inner = Expr::Int(type, 1);
  for (std::size_t i = band.loops.size(); i-- > 0;) {
    const For& loop = band.loops[i];
    Linear size = ExtentOf(loop, known);
    // Two negative extents would have a positive product.
    if (band.loops.size() > 1) size = known.Extreme(Kind::kMax, size, 0, type);
    const Expr extent = Converted(size.ToExpr(type), type);
    Expr value = AsInteger(inner) > 1 || !AsInteger(inner) ? Expr(Make(Div{fused.var, inner}))
                                                           : Expr(fused.var);
    if (i > 0 && AsInteger(extent) != 0) value = Make(Mod{value, extent});
    if (AsInteger(loop.begin) != 0) value = Make(Add{value, loop.begin});
    values.emplace_back(loop.var, Converted(value, loop.var.type()));
    inner = AsInteger(inner) && AsInteger(extent)
                ? Expr::Int(type, Product(step, *AsInteger(inner), *AsInteger(extent), type))
                : known.Simplify(Make(Mul{extent, inner}));
  }
  fused.begin = Expr::Int(type, 0);
  fused.end = inner;
  known.Bind(fused.var, fused.begin, fused.end);
  for (auto& [var, value] : values) value = known.Simplify(value);
  const Stmt body = Tidy(Replaced(Guarded(band.guards, band.WithLets(deepest.loop().body)), values,
                                  deepest.owner->leaves()),
                         known);
  step.program.Replace(deepest, deepest.loops[top],
                       band.WithSides(step, deepest, WithBody(fused, body)));
  return fused.var;
}

void Reorder(Step& step, const std::vector<Site>& loops) {
  const Site& innermost = Innermost(step, loops);
  PoolVector<std::size_t> places;
  places.reserve(loops.size());
  for (const Site& loop : loops) places.push_back(loop.depth());
  std::sort(places.begin(), places.end());
  const std::size_t top = places[0];
  DepthList order = Depths(top, innermost.loops.size());
  for (std::size_t i = 0; i < loops.size(); ++i) order[places[i] - top] = loops[i].depth();
  while (!order.empty() && order.back() == top + order.size() - 1) order.pop_back();
  if (order.empty()) return;
  const Site deepest = innermost.LoopAt(top + order.size() - 1);
  std::size_t first_moved = top;
  while (order[first_moved - top] == first_moved) ++first_moved;
  step.PointAt(deepest.path[deepest.loops[first_moved]]);
  try {
    // As in CINN, what stands between the loops leaves all the listed ones.
    ReorderFrom(step, deepest, top, order);
  } catch (const ScheduleError&) {
    if (first_moved == top) throw;
    ReorderFrom(step, deepest, first_moved,
                {order.begin() + static_cast<std::ptrdiff_t>(first_moved - top), order.end()});
  }
}

Var AddUnitLoop(Step& step, const Site& site) {
  Var var = step.NewLoopVar("u", kInt32);
  const auto around = [](const Var& counter, const Stmt& stmt) {
    return Make(For{counter, 0, 1, stmt});
  };
  const Var plain(Stem(var));
  if (HasVariable(site.owner->stmt(), plain->name, site.owner->leaves())) {
    step.program.Reshape(site, site.level(), around(var, site.stmt()));
  } else {
    step.program.Retouch(site, around(var, site.stmt()),
                         [&](const Stmt& stmt) { return around(plain, stmt); });
  }
  return var;
}

IRSchedule::Factors SamplePerfectTile(Step& step, const Site& loop, int count,
                                      std::int64_t max_innermost) {
  constexpr int kMostFactors = 64;
  constexpr std::int64_t kLargestExtent = std::int64_t{1} << 48;
  std::int64_t rest = ExtentOf(loop.loop(), step.program.known()).AsConstant().value_or(0);
  if (rest <= 0 || rest > kLargestExtent)
    step.Refuse("its extent is not a constant from 1 to 2^48");
  if (count < 1 || count > kMostFactors || max_innermost < (count == 1 ? rest : 1)) {
    step.Refuse(
        fmt::format("{} has no {} factors with the last at most {}", rest, count, max_innermost));
  }
  IRSchedule::Factors factors(count, 1);
  const auto deal = [&](std::int64_t prime) {
    const bool fits_last = factors.back() * prime <= max_innermost;
    factors[step.program.Draw() % (fits_last ? count : count - 1)] *= prime;
  };
  for (std::int64_t prime = 2; prime * prime <= rest; ++prime) {
    for (; rest % prime == 0; rest /= prime) deal(prime);
  }
  if (rest > 1) deal(rest);
  return factors;
}

}  // namespace cinn_ir::scheduling
