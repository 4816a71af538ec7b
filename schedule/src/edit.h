// Small constructions that the primitives share.
#pragma once

#include <cinn_ir/detail/loop_like.h>
#include <cinn_ir/func.h>
#include <cinn_ir/simplifier.h>
#include <cinn_ir/stack.h>

#include <algorithm>
#include <span>
#include <vector>

namespace cinn_ir::scheduling {

/// Visits the statements directly inside `stmt`, until `visit` returns true. A PolyFor is opaque.
template <class Visit>
bool AnyBody(const Stmt& stmt, const Visit& visit) {
  if (const auto* loop = stmt.As<For>()) return visit(loop->body);
  if (const auto* block = stmt.As<Block>()) {
    for (const Stmt& inner : block->stmts) {
      if (visit(inner)) return true;
    }
    return false;
  }
  if (const auto* realize = stmt.As<ScheduleBlockRealize>()) return visit(realize->block->body);
  if (const auto* branch = stmt.As<IfThenElse>())
    return visit(branch->then_case) || visit(branch->else_case);
  const auto* alloc = stmt.As<Alloc>();
  return alloc != nullptr && visit(alloc->body);
}
/// The statement in a For, or in a Block of one; else null. A walk that follows these in a loop
/// goes down a perfect nest without recursion.
inline const Stmt* OnlyInner(const Stmt& stmt) {
  if (const auto* loop = stmt.As<For>()) return &loop->body;
  const auto* block = stmt.As<Block>();
  return block != nullptr && block->stmts.size() == 1 ? block->stmts.begin() : nullptr;
}

/// Visits `stmt` and the statements at any depth inside it, until `visit` returns true.
template <class Visit>
bool AnyStmt(const Stmt& stmt, const Visit& visit) {
  const Stmt* last = nullptr;
  for (const Stmt* at = &stmt; at != nullptr; at = OnlyInner(*at)) {
    if (visit(*at)) return true;
    last = at;
  }
  return WithStack(
      [&] { return AnyBody(*last, [&](const Stmt& inner) { return AnyStmt(inner, visit); }); });
}

/// The same, and inside a PolyFor too.
bool AnyStmtAtAll(const Stmt& stmt, FunctionRef<bool(const Stmt&)> visit);

/// Replaces the statements directly inside `stmt`.
Stmt MapBodies(const Stmt& stmt, FunctionRef<Stmt(const Stmt&)> replace);
/// Replaces one of them. `child` is the very field of `parent`, as on a Way.
Stmt WithChild(const Stmt& parent, const Stmt& child, Stmt replacement);
bool Contains(const Stmt& stmt, const Stmt& inner);

Stmt Sequence(std::span<const Stmt> stmts);
inline Stmt Sequence(std::initializer_list<Stmt> stmts) {
  return Sequence(std::span(stmts.begin(), stmts.size()));
}
inline Stmt Nothing() { return Body(); }
inline bool IsNothing(const Stmt& stmt) {
  return stmt.Is<Block>() && stmt.As<Block>()->stmts.empty();
}
Stmt Guarded(const std::vector<Expr>& conditions, const Stmt& body);
inline Stmt WithBody(const For& loop, Stmt body) {
  return detail::LoopLike(loop, loop.var, loop.begin, loop.end, std::move(body));
}

/// The name of a block, or of a store's tensor.
const Name& BlockName(const Stmt& stmt);

/// `sum` in the type of `var`. In a dump that may be unknown.
Expr ValueFor(const Var& var, const Linear& sum);

/// Simplifies the bounds, guards, axis values and the indices of bare stores, and drops the guards
/// that always hold. It does not enter blocks.
Stmt Tidy(const Stmt& stmt, Simplifier& known);
/// Simplifies the indices of every load and store.
Node TidyIndices(const Node& node, const Simplifier& known);

/// Gives the block or bare store `stmt` another body, and derives its regions anew if it has any.
Stmt WithBlockBody(const Stmt& stmt, const Stmt& body);
/// The body of a block; a bare store is its own.
const Stmt& BlockBody(const Stmt& stmt);
/// A new block, with regions if `model` has any.
Stmt BlockLike(const Stmt& model, const Name& name, List<Axis> axes, List<Expr> values,
               const Stmt& body);
/// Applies `rule` to every node with a name in it but loops and Blocks, children first, and derives
/// anew the regions of the blocks that change. The rule returns an empty handle to keep a node.
Node RewriteNodes(const Node& node, FunctionRef<Node(const Node&)> rule);
/// The same, with a rule that sees only the loads and the stores.
Node RewriteAccesses(const Node& node, FunctionRef<Node(const Node&)> rule);
/// The same, with a rule that sees the tensors and the buffers too.
Stmt RewriteStorage(const Stmt& stmt, FunctionRef<Node(const Node&)> rule);
inline Stmt RewriteBlocks(const Stmt& stmt, FunctionRef<Node(const Node&)> rule) {
  return Downcast<Stmt>(RewriteNodes(stmt, rule));
}
/// Sends the loads and stores of `from` to `to`.
Stmt Redirect(const Stmt& stmt, const Tensor& from, const Tensor& to);

}  // namespace cinn_ir::scheduling
