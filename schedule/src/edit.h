// Small constructions that the primitives share.
#pragma once

#include <cinn_ir/func.h>
#include <cinn_ir/simplifier.h>
#include <cinn_ir/substitute.h>

#include <vector>

namespace cinn_ir::scheduling {

/// Visits the statements directly inside `stmt`, until `visit` returns true. A PolyFor is opaque.
bool AnyBody(const Stmt& stmt, FunctionRef<bool(const Stmt&)> visit);
/// Replaces them.
Stmt MapBodies(const Stmt& stmt, FunctionRef<Stmt(const Stmt&)> replace);
inline Stmt MapBodies(const Stmt& stmt, Stmt (*replace)(const Stmt&)) {
  return MapBodies(stmt, [&](const Stmt& inner) { return replace(inner); });
}
bool Contains(const Stmt& stmt, const Stmt& inner);

inline Stmt Sequence(std::vector<Stmt> stmts) { return Body(std::move(stmts)); }
inline Stmt Nothing() { return Body(); }
bool IsNothing(const Stmt& stmt);
Stmt Guarded(const std::vector<Expr>& conditions, const Stmt& body);
Stmt WithBody(For loop, const Stmt& body);

/// The name of a block, or of a store's tensor.
const Name& BlockName(const Stmt& stmt);

/// `sum` in the type of `var`. In a dump that may be unknown.
Expr ValueFor(const Var& var, const Linear& sum);
/// `value`, cast if both types are known and differ.
Expr Converted(const Expr& value, Type type);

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
Stmt BlockLike(const Stmt& model, const Name& name, std::vector<Axis> axes,
               std::vector<Expr> values, const Stmt& body);
/// Applies `rule` to every node of `stmt`, and derives anew the regions of the blocks that change.
Stmt RewriteBlocks(const Stmt& stmt, FunctionRef<Node(const Node&)> rule);
/// Sends the loads and stores of `from` to `to`.
Node Redirect(const Node& node, const Tensor& from, const Tensor& to);

}  // namespace cinn_ir::scheduling
