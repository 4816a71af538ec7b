#pragma once

#include <cinn_ir/stack.h>
#include <cinn_ir/traverse.h>

#include <unordered_set>

namespace cinn_ir::detail {

/// Whether a walk should remember `node`, lest a DAG be read as its tree.
inline bool MayRepeat(const Node& node) {
  return node.header()->heavy() && node.header()->shared();
}

/// Finds a node that is evaluated, parents first. It enters no annotation and no declared shape.
template <class Test>
class Search {
 public:
  explicit Search(const Test& test) : test_(test) {}

  bool In(const Node& node) {
    if (test_(node)) return true;
    if (IsLeaf(node.kind()) || IsEntity(node.kind())) return false;
    if (MayRepeat(node) && !seen_.insert(node.header()).second) return false;
    return WithStack([&] {
      if (const BinaryOp* op = AsBinary(node)) return In(op->a) || In(op->b);
      bool found = false;
      ForEachChild(node, [&](const Node& child, Role role) {
        found = found || (role == Role::kValue && In(child));
      });
      return found;
    });
  }

 private:
  const Test& test_;
  std::unordered_set<const Header*> seen_;
};

}  // namespace cinn_ir::detail
