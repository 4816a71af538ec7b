#include "edit.h"

#include <cinn_ir/accesses.h>
#include <cinn_ir/effects.h>
#include <cinn_ir/substitute.h>
#include <cinn_ir/traverse.h>

#include <algorithm>
#include <unordered_set>

#include "mapping.h"

namespace cinn_ir::scheduling {
namespace {

bool HasRegions(const Stmt& stmt) {
  const auto* realize = stmt.As<ScheduleBlockRealize>();
  return realize != nullptr && (!realize->block->reads.empty() || !realize->block->writes.empty());
}

/// Drops the accesses to buffers that `body` itself declares: its block cannot name those.
void KeepOuter(const Body& body, std::vector<Access>& accesses) {
  if (body->stmts.size() == 1 && body->stmts[0].Is<Store>()) return;
  std::unordered_set<const detail::Header*> outer;
  for (const Node& name : FreeNames(body)) {
    const auto* view = name.As<TensorNode>();
    outer.insert(view != nullptr ? view->buffer.header() : name.header());
  }
  std::erase_if(accesses, [&](const Access& access) {
    return access.buffer.defined() && !outer.contains(access.buffer.header());
  });
}

/// One range for each distinct access. One that a single index cannot describe is the whole buffer.
void DeriveRegions(ScheduleBlock& block) {
  std::vector<BufferRange> regions[2];
  std::vector<Access> accesses = CollectAccesses(block.body).memory;
  KeepOuter(block.body, accesses);
  for (const Access& access : accesses) {
    if (!access.buffer.defined()) continue;
    std::vector<Range> ranges;
    for (const Expr& index : access.element.value_or(std::vector<Expr>())) {
      if (!IsPure(index) || access.domain->Varies(index, 0)) {
        ranges.clear();
        break;
      }
      ranges.push_back({index});
      for (const Axis& axis : block.axes) {
        if (axis.var.SameAs(index)) ranges.back() = {index, axis.info.begin, axis.info.end};
      }
    }
    const auto is_same = [&](const BufferRange& other) {
      return other.buffer.SameAs(access.buffer) &&
             std::equal(ranges.begin(), ranges.end(), other.ranges.begin(), other.ranges.end(),
                        [](const Range& a, const Range& b) { return SameExpr(a.index, b.index); });
    };
    std::vector<BufferRange>& list = regions[access.is_write ? 1 : 0];
    if (std::none_of(list.begin(), list.end(), is_same))
      list.push_back({access.buffer, std::move(ranges)});
  }
  block.reads = List<BufferRange>(std::move(regions[0]));
  block.writes = List<BufferRange>(std::move(regions[1]));
}

List<Expr> Simplified(List<Expr> indices, const Simplifier& known) {
  for (Expr& index : indices) {
    if (!IsLeaf(index.kind())) index = known.Simplify(index);
  }
  return indices;
}

/// The nodes that a rule is shown. Most rules need not see each variable.
enum class Shown : std::uint8_t { kAccesses, kStorage, kAll };

template <Shown kShown>
class RuleMapper : public Mapper<RuleMapper<kShown>> {
 public:
  explicit RuleMapper(FunctionRef<Node(const Node&)> rule) : rule_(rule) {}

  static constexpr bool kMapsStorage = kShown != Shown::kAccesses;

  Node MapVar(const Node& var) { return kShown == Shown::kAll ? rule_(var) : Node(); }

  [[gnu::noinline]] Node Map(const Node& node) {
    Node inside = this->MapInside(node);
    if (node.Is<ScheduleBlockRealize>()) {
      if (!inside.defined()) return inside;
      Stmt block = Downcast<Stmt>(std::move(inside));
      return HasRegions(block) ? WithBlockBody(block, BlockBody(block)) : std::move(block);
    }
    const bool is_shown = kShown == Shown::kAll || node.Is<Load>() || node.Is<Store>() ||
                          (kShown == Shown::kStorage && IsEntity(node.kind()));
    if (!is_shown) return inside;
    Node result = rule_(inside.defined() ? inside : node);
    return result.defined() ? std::move(result) : std::move(inside);
  }

 private:
  FunctionRef<Node(const Node&)> rule_;
};

}  // namespace

bool AnyStmtAtAll(const Stmt& stmt, FunctionRef<bool(const Stmt&)> visit) {
  return AnyStmt(stmt, [&](const Stmt& part) {
    const auto* poly = part.As<PolyFor>();
    return visit(part) ||
           (poly != nullptr && WithStack([&] { return AnyStmtAtAll(poly->body, visit); }));
  });
}

Stmt MapBodies(const Stmt& stmt, FunctionRef<Stmt(const Stmt&)> replace) {
  if (stmt.Is<PolyFor>()) return stmt;
  if (const auto* block = stmt.As<Block>()) {
    Block copy;
    for (std::size_t i = 0; i < block->stmts.size(); ++i) {
      Stmt inner = WithStack([&] { return replace(block->stmts[i]); });
      if (inner.SameAs(block->stmts[i])) continue;
      if (block->stmts.size() == 1) return Body(std::move(inner));
      if (copy.stmts.empty()) copy = *block;
      copy.stmts[i] = std::move(inner);
    }
    return copy.stmts.empty() ? stmt : Stmt(detail::MakeNode(copy));
  }
  const auto map = [&](this const auto& self, const Node& parent) -> Node {
    return MapChildren(parent, [&](const Node& child, Role /*role*/) -> Node {
      if (child.Is<ScheduleBlock>()) return self(child);
      if (!IsStmt(child.kind())) return child;
      const Stmt result = replace(Downcast<Stmt>(child));
      return child.Is<Block>() ? Body(result) : result;
    });
  };
  return Downcast<Stmt>(WithStack([&] { return map(stmt); }));
}

Stmt WithChild(const Stmt& parent, const Stmt& child, Stmt replacement) {
  if (const auto* loop = parent.As<For>()) return WithBody(*loop, std::move(replacement));
  if (const auto* block = parent.As<Block>()) {
    if (block->stmts.size() == 1) return Body(std::move(replacement));
    Block copy = *block;
    copy.stmts[&child - block->stmts.begin()] = std::move(replacement);
    return Stmt(detail::MakeNode(copy));
  }
  if (const auto* old = parent.As<IfThenElse>()) {
    IfThenElse branch = *old;
    (&child == &old->then_case ? branch.then_case : branch.else_case) = std::move(replacement);
    return Make(std::move(branch));
  }
  return MapBodies(parent, [&](const Stmt& /*only*/) { return replacement; });
}

bool Contains(const Stmt& stmt, const Stmt& inner) {
  const Stmt* at = &stmt;
  for (;; at = OnlyInner(*at)) {
    if (at->SameAs(inner)) return true;
    if (at->header()->weight < inner.header()->weight) return false;
    if (OnlyInner(*at) == nullptr) break;
  }
  const auto holds = [&](const Stmt& part) { return Contains(part, inner); };
  const auto* poly = at->As<PolyFor>();
  return WithStack([&] { return poly != nullptr ? holds(poly->body) : AnyBody(*at, holds); });
}

Stmt Sequence(std::span<const Stmt> stmts) {
  // Make would flatten these too, but only after a copy.
  PoolVector<Stmt> kept;
  kept.reserve(stmts.size());
  for (const Stmt& stmt : stmts) {
    const auto* block = stmt.As<Block>();
    if (block == nullptr || block->stmts.size() > 1 ||
        (!block->stmts.empty() && IsDeclaration(block->stmts[0].kind()))) {
      kept.push_back(stmt);
    } else if (!block->stmts.empty()) {
      kept.push_back(block->stmts[0]);
    }
  }
  if (kept.empty()) return Nothing();
  if (kept.size() == 1) return Body(std::move(kept[0]));
  return Make(Block{{std::make_move_iterator(kept.begin()), kept.size()}});
}

Stmt Guarded(const std::vector<Expr>& conditions, const Stmt& body) {
  if (conditions.empty()) return body;
  Expr all = conditions[0];
  for (std::size_t i = 1; i < conditions.size(); ++i) all = Make(And{all, conditions[i]});
  return Make(IfThenElse{all, body});
}

const Name& BlockName(const Stmt& stmt) {
  const auto* store = stmt.As<Store>();
  return store != nullptr ? store->tensor->name : stmt.As<ScheduleBlockRealize>()->block->name;
}

Expr ValueFor(const Var& var, const Linear& sum) {
  return Converted(sum.ToExpr(var.type()), var.type());
}

Node TidyIndices(const Node& node, const Simplifier& known) {
  return RewriteAccesses(node, [&](const Node& part) -> Node {
    if (const auto* load = part.As<Load>())
      return Make(Load{load->tensor, Simplified(load->indices, known)});
    const auto* store = part.As<Store>();
    return store == nullptr
               ? Node()
               : Make(Store{store->tensor, Simplified(store->indices, known), store->value});
  });
}

Stmt Tidy(const Stmt& stmt, Simplifier& known) {
  if (stmt.Is<Store>()) return Downcast<Stmt>(TidyIndices(stmt, known));
  if (const auto* realize = stmt.As<ScheduleBlockRealize>()) {
    List<Expr> values = Simplified(realize->values, known);
    if (std::ranges::equal(values, realize->values, &Expr::SameAs)) return stmt;
    return Make(ScheduleBlockRealize{std::move(values), realize->block});
  }
  if (const auto* let = stmt.As<Let>()) {
    known.Bind(let->var);
    return stmt;
  }
  const Simplifier::Scope scope(known);
  const auto tidy = [&](const Stmt& inner) {
    return WithStack([&] { return Tidy(inner, known); });
  };
  if (const auto* loop = stmt.As<For>()) {
    Expr begin = known.Simplify(loop->begin);
    Expr end = known.Simplify(loop->end);
    known.Bind(loop->var, begin, end);
    Stmt body = tidy(loop->body);
    if (begin.SameAs(loop->begin) && end.SameAs(loop->end) && body.SameAs(loop->body)) return stmt;
    return detail::LoopLike(*loop, loop->var, begin, end, std::move(body));
  }
  if (const auto* branch = stmt.As<IfThenElse>()) {
    const Expr condition = known.Simplify(branch->condition);
    if (AsInteger(condition) == 1 && IsNothing(branch->else_case)) return tidy(branch->then_case);
    const Stmt otherwise = tidy(branch->else_case);
    known.Assume(condition);
    return Make(IfThenElse{condition, tidy(branch->then_case), otherwise});
  }
  return stmt.Is<Block>() ? MapBodies(stmt, tidy) : stmt;
}

const Stmt& BlockBody(const Stmt& stmt) {
  const auto* realize = stmt.As<ScheduleBlockRealize>();
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): both live as long as `stmt`.
  return realize != nullptr ? realize->block->body : stmt;
}

Stmt WithBlockBody(const Stmt& stmt, const Stmt& body) {
  const auto* realize = stmt.As<ScheduleBlockRealize>();
  if (realize == nullptr) return body;
  ScheduleBlock block = *realize->block;
  block.body = body;
  if (HasRegions(stmt)) DeriveRegions(block);
  return Make(ScheduleBlockRealize{realize->values, Make(std::move(block))});
}

Stmt BlockLike(const Stmt& model, const Name& name, List<Axis> axes, List<Expr> values,
               const Stmt& body) {
  ScheduleBlock block{name, std::move(axes), body};
  if (HasRegions(model)) DeriveRegions(block);
  return Make(ScheduleBlockRealize{std::move(values), Ref<ScheduleBlock>(detail::MakeNode(block))});
}

Node RewriteNodes(const Node& node, FunctionRef<Node(const Node&)> rule) {
  return RuleMapper<Shown::kAll>(rule).Run(node);
}

Node RewriteAccesses(const Node& node, FunctionRef<Node(const Node&)> rule) {
  return RuleMapper<Shown::kAccesses>(rule).Run(node);
}

Stmt RewriteStorage(const Stmt& stmt, FunctionRef<Node(const Node&)> rule) {
  return Downcast<Stmt>(RuleMapper<Shown::kStorage>(rule).Run(stmt));
}

Stmt Redirect(const Stmt& stmt, const Tensor& from, const Tensor& to) {
  const auto rule = [&](const Node& node) -> Node {
    if (const auto* load = node.As<Load>(); load != nullptr && load->tensor.SameAs(from)) {
      return Make(Load{to, load->indices});
    }
    const auto* store = node.As<Store>();
    return store != nullptr && store->tensor.SameAs(from)
               ? Make(Store{to, store->indices, store->value})
               : Node();
  };
  return Downcast<Stmt>(RewriteAccesses(stmt, rule));
}

}  // namespace cinn_ir::scheduling
