#pragma once

#include <cinn_ir/func.h>
#include <cinn_ir/function_ref.h>

namespace cinn_ir {

/// Rebuilds a program as a tree, to any depth, and keeps each node that did not change. Override
/// Visit to return a replacement; the base version rewrites the children.
class IrRewriter {
 public:
  virtual ~IrRewriter() = default;

  Node Rewrite(const Node& node);
  Expr Rewrite(const Expr& expr) { return Downcast<Expr>(Rewrite(static_cast<const Node&>(expr))); }
  Stmt Rewrite(const Stmt& stmt) { return Downcast<Stmt>(Rewrite(static_cast<const Node&>(stmt))); }

 protected:
#define CINN_IR_ROW(kind, Struct, Base) virtual Base Visit(const Struct& node);
  CINN_IR_NODES(CINN_IR_ROW)
#undef CINN_IR_ROW

  /// The node being visited.
  const Node& current() const { return *current_; }

 private:
  Node RewriteChildren();

  const Node* current_ = nullptr;
};

/// Applies `rule` once to each distinct node, children first. What was shared stays shared, so it
/// is linear on a DAG. The rule returns its argument to keep it.
Node Rewrite(const Node& root, FunctionRef<Node(const Node&)> rule);

}  // namespace cinn_ir
