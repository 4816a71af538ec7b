#pragma once

#include <cinn_ir/func.h>
#include <cinn_ir/function_ref.h>

namespace cinn_ir {

/// Walks a program as a tree, to any depth. Override Visit for the nodes of interest, and call
/// the base version to go on into their children.
class IrVisitor {
 public:
  virtual ~IrVisitor() = default;

  /// Calls the Visit for the kind of `node`.
  void Walk(const Node& node);

 protected:
#define CINN_IR_ROW(kind, Struct, Base) virtual void Visit(const Struct& node);
  CINN_IR_NODES(CINN_IR_ROW)
#undef CINN_IR_ROW

 private:
  void WalkChildren();

  const Node* current_ = nullptr;
};

/// Calls `visit` once on each distinct node, children first. Linear even if subtrees are shared.
void ForEachNode(const Node& root, FunctionRef<void(const Node&)> visit);

}  // namespace cinn_ir
