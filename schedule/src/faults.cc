#include "faults.h"

#include <cinn_ir/detail/wrapping.h>
#include <cinn_ir/regions.h>
#include <cinn_ir/visitor.h>
#include <fmt/core.h>

#include <algorithm>

#include "edit.h"
#include "names.h"

namespace cinn_ir::scheduling {
namespace {

bool HasVariableDivisor(const Node& node) {
  if (!IsDivision(node.kind())) return false;
  const Expr& divisor = AsBinary(node)->b;
  return IsIndexLike(divisor) && !AsInteger(divisor) && IsPure(divisor);
}

bool Divides(const Expr& expr) {
  return AnyNode(expr, [](const Node& node) { return HasVariableDivisor(node); });
}

/// The expressions of `stmt` itself that a step may write: bounds, guards, axis values and indices.
template <class Test>
bool AnyPlace(const Node& stmt, const Test& test) {
  if (const auto* loop = stmt.As<For>()) return test(loop->begin) || test(loop->end);
  if (const auto* branch = stmt.As<IfThenElse>()) return test(branch->condition);
  if (const auto* store = stmt.As<Store>()) return std::ranges::any_of(store->indices, test);
  const auto* realize = stmt.As<ScheduleBlockRealize>();
  return realize != nullptr && std::ranges::any_of(realize->values, test);
}

bool DividesInPlaces(const Stmt& stmt) {
  return AnyStmt(stmt, [](const Stmt& part) {
    return AnyPlace(part,
                    [](const Expr& place) { return !IsLeaf(place.kind()) && Divides(place); });
  });
}

/// Makes each divisor the index of a load of `probe`, so that it is collected with its loops and
/// guards.
Stmt Probed(const Stmt& stmt, const Tensor& probe, bool only_places) {
  const auto rule = [&](const Node& node) -> Node {
    if (!HasVariableDivisor(node)) return {};
    const BinaryOp& op = *AsBinary(node);
    return MakeBinary(node.kind(), op.a, Converted(Make(Load{probe, {op.b}}), op.b.type()));
  };
  if (!only_places && (stmt.Is<Store>() || stmt.Is<Let>()))
    return Downcast<Stmt>(RewriteNodes(stmt, rule));
  std::vector<Stmt> stmts;
  AnyPlace(stmt, [&](const Expr& head) {
    stmts.push_back(Make(Evaluate{Downcast<Expr>(RewriteNodes(head, rule))}));
    return false;
  });
  Stmt inside =
      MapBodies(stmt, [&](const Stmt& inner) { return Probed(inner, probe, only_places); });
  if (stmts.empty()) return inside;
  stmts.push_back(inside);
  return Sequence(stmts);
}

void AppendDivisors(const Stmt& stmt, bool only_places, std::vector<Region>& divisors) {
  const Tensor probe(Buffer(Make(BufferNode{.name = "?divisor", .type = kInt32})));
  for (const Access& access : CollectAccesses(Probed(stmt, probe, only_places)).memory) {
    if (access.buffer.SameAs(probe->buffer) && access.element)
      divisors.push_back(RegionOf(access, 0));
  }
}

/// The solver takes a product of two variables for any number. It is zero just if a factor is,
/// which is why a fused loop is empty whenever one of its divisors is zero.
void AddFactsOfProducts(Domain& domain) {
  std::vector<Expr> exprs = domain.guards;
  for (const LoopRange& loop : domain.loops) exprs.insert(exprs.end(), {loop.begin, loop.end});
  std::vector<Expr> products;
  for (const Expr& expr : exprs) {
    AnyNode(expr, [&](const Node& node) {
      if (!node.Is<Mul>() || !IsNonlinearNode(node)) return false;
      const Expr product = Downcast<Expr>(node);
      const auto is_it = [&](const Expr& other) { return SameExpr(other, product); };
      if (IsIndexLike(product) && IsPure(product) && std::ranges::none_of(products, is_it))
        products.push_back(product);
      return false;
    });
  }
  for (const Expr& product : products) {
    const auto& [a, b] = *AsBinary(product);
    const Expr neither = Make(And{Make(NE{a, 0}), Make(NE{b, 0})});
    domain.guards.push_back(Make(Or{Make(And{neither, Make(NE{product, 0})}),
                                    Make(And{Make(Not{neither}), Make(EQ{product, 0})})}));
  }
}

/// Whether `now` is `old`, inside all the loops and guards that were around it.
bool IsStillSheltered(const Region& now, const Region& old) {
  const auto has_loop = [&](const LoopRange& loop) {
    return std::any_of(now.domain.loops.begin(), now.domain.loops.end(),
                       [&](const LoopRange& other) { return other.var.SameAs(loop.var); });
  };
  const auto has_guard = [&](const Expr& guard) {
    return std::any_of(now.domain.guards.begin(), now.domain.guards.end(),
                       [&](const Expr& other) { return SameExpr(guard, other); });
  };
  return SameExpr(now.coordinates[0], old.coordinates[0]) &&
         std::all_of(old.domain.loops.begin(), old.domain.loops.end(), has_loop) &&
         std::all_of(old.domain.guards.begin(), old.domain.guards.end(), has_guard);
}

}  // namespace

bool AnyChecked(const Node& node, FunctionRef<bool(const Expr&, bool is_index)> test) {
  const auto any = [&](const List<Expr>& exprs, bool is_index) {
    return std::any_of(exprs.begin(), exprs.end(),
                       [&](const Expr& expr) { return test(expr, is_index); });
  };
  if (const auto* load = node.As<Load>()) return any(load->indices, true);
  if (const auto* load = node.As<IndirectLoad>()) return any(load->indices, false);
  if (const auto* poly = node.As<PolyFor>())
    return any({poly->init, poly->condition, poly->step}, false);
  if (const auto* reduce = node.As<Reduce>()) {
    return std::any_of(reduce->axes.begin(), reduce->axes.end(), [&](const Axis& axis) {
      return (axis.info.begin.defined() && test(axis.info.begin, false)) ||
             (axis.info.end.defined() && test(axis.info.end, false));
    });
  }
  return AnyPlace(node, [&](const Expr& place) { return test(place, node.Is<Store>()); });
}

void RequireSafeDivisors(const Step& step, const Program& before, const Stmt& stmt) {
  if (!DividesInPlaces(stmt)) return;
  std::vector<Region> old;
  for (std::size_t i = 0; i < before.size(); ++i) AppendDivisors(before.nest(i).stmt(), false, old);
  std::vector<Region> divisors;
  AppendDivisors(stmt, true, divisors);
  for (auto at = divisors.begin(); at != divisors.end(); ++at) {
    const auto shelters = [&](const Region& other) { return IsStillSheltered(*at, other); };
    if (std::ranges::any_of(old, shelters) || std::any_of(divisors.begin(), at, shelters)) continue;
    Region now = *at;
    now.domain.guards.push_back(Make(EQ{now.coordinates[0], 0}));
    AddFactsOfProducts(now.domain);
    if (!Covers(old, now, before.known())) {
      step.Refuse(
          fmt::format("a division by {} would leave the loop or the guard that keeps it from zero",
                      Show(now.coordinates[0])),
          "test the divisor in an `if` around all the loops");
    }
  }
}

void RequireSafeExtent(const Step& step, const Expr& extent) {
  if (Divides(extent))
    RequireSafeDivisors(step, step.program, Make(For{Var("?", extent.type()), 0, extent, {}}));
}

void RequireNoWrap(const Step& step, const Expr& value, const std::vector<LoopRange>& loops) {
  if (detail::MayWrap(value, loops)) {
    step.Refuse(fmt::format("{} may wrap, which would be a fault in an index, a bound or a guard",
                            Show(value)));
  }
}

void RequireStaysData(const Step& step, const Expr& value, const std::vector<LoopRange>& loops,
                      const Node& user, FunctionRef<bool(const Node&)> is_replaced) {
  if (!detail::MayWrap(value, loops)) return;
  // If `x + 1` wraps, it is out of range as an index anyway.
  const BinaryOp* sum = value.Is<Add>() || value.Is<Sub>() ? AsBinary(value) : nullptr;
  const std::int64_t shift = sum != nullptr ? AsInteger(sum->b).value_or(INT32_MAX) : INT32_MAX;
  const bool is_shift = shift > INT16_MIN && shift < INT16_MAX && IsIndexLike(value) &&
                        !detail::MayWrap(sum->a, loops);
  const auto receives = [&](const Expr& expr, bool is_index) {
    return !(is_index && is_shift && is_replaced(expr)) && AnyNode(expr, is_replaced);
  };
  ForEachNode(user, [&](const Node& node) {
    if (AnyChecked(node, receives)) RequireNoWrap(step, value, loops);
  });
}

bool MayReassociate(const Step& step, const Access& access) {
  const Store& store = *access.update;
  if (!store.value.Is<And>() && !store.value.Is<Or>()) return true;
  const Update update = *MatchUpdate(store);
  if (!AsBinary(store.value)->a.SameAs(update.accumulator)) return true;
  if (AnyNode(update.term, [](const Node& node) {
        return MayDivideByZero(node) && !node.header()->type.is_float();
      })) {
    return false;
  }
  const Program& program = step.program;
  const BufferList inputs = EffectsOf(update.term).reads;
  const AccessList accesses = program.AccessesIn([&](std::size_t index, const Nest& nest) {
    return index <= Program::NestOf(access) && nest.TouchesAny(inputs);
  });
  return std::ranges::all_of(accesses, [&](const Access& read) {
    if (!read.statement.SameAs(access.statement) || read.update.defined() || !read.buffer->shape)
      return true;
    if (!program.IsInitialized(read.buffer))
      return IsWrittenBefore(read, accesses, 0, program.known());
    return read.element && Covers({WholeOf(step, read.buffer)}, RegionOf(read, 0), program.known());
  });
}

void RequireReassociable(const Step& step, const Access& write) {
  if (!MayReassociate(step, write)) {
    step.Refuse(fmt::format("{} skips its terms once it has a result, and those might fault",
                            Show(write.update->value)));
  }
}

void RequireWideCounter(const Step& step, const Var& var, const Expr& begin) {
  const auto require = [&](Type type) {
    if (type == kInt32 || type == kInt64 || type.is_unknown()) return;
    step.Refuse(
        fmt::format("loop {} counts in {}, not in int32 or int64", Stem(var), type.ToString()));
  };
  require(var.type());
  if (!begin.Is<IntImm>() && !begin.Is<UIntImm>()) require(begin.type());
}

void RequireWideCounters(const Step& step, const Domain& domain, std::size_t depth) {
  for (std::size_t i = depth; i < domain.loops.size(); ++i)
    RequireWideCounter(step, domain.loops[i].var, domain.loops[i].begin);
}

void RequireSafeHull(const Step& step, const Access& access, std::size_t depth) {
  RequireWideCounters(step, *access.domain, depth);
  for (const Expr& index : *access.element) {
    if (!IsLeaf(index.kind()) && IsPure(index) && detail::MayWrap(index, access.loops()))
      step.Refuse(fmt::format("the index {} may overflow outside its guards", Show(index)));
  }
}

Region WholeOf(const Step& step, const Buffer& buffer) {
  Region whole{};
  for (const Expr& extent : *buffer->shape) {
    const Var var = step.NewLoopVar("v", kInt64);
    whole.domain.loops.push_back({var, 0, extent});
    whole.coordinates.push_back(var);
  }
  return whole;
}

}  // namespace cinn_ir::scheduling
