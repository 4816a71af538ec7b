#pragma once

#include <cinn_ir/expr_queries.h>
#include <cinn_ir/stack.h>
#include <cinn_ir/traverse.h>

#include <algorithm>
#include <memory>
#include <unordered_set>

namespace cinn_ir::detail {

/// Finds a node that is evaluated, parents first. It enters no annotation and no declared shape.
template <class Test>
class Search {
 public:
  explicit Search(const Test& test) : test_(test) {}

  bool In(const Node& node) {
    if (test_(node)) return true;
    if (IsLeaf(node.kind()) || IsEntity(node.kind())) return false;
    return node.header()->heavy() ? InsideLarge(node) : Inside(node);
  }

 private:
  bool Inside(const Node& node) {
    if (const BinaryOp* op = AsBinary(node)) return In(op->a) || In(op->b);
    if (const auto* load = node.As<Load>()) {
      return test_(load->tensor) || std::any_of(load->indices.begin(), load->indices.end(),
                                                [&](const Expr& index) { return In(index); });
    }
    bool found = false;
    ForEachChild(node, [&](const Node& child, Role role) {
      found = found || (role == Role::kValue && In(child));
    });
    return found;
  }

  [[gnu::noinline]] bool InsideLarge(const Node& node) {
    if (node.header()->shared()) {
      if (seen_ == nullptr) seen_ = std::make_unique<Seen>();
      if (!seen_->insert(node.header()).second) return false;
    }
    return WithStack([&] { return Inside(node); });
  }

  using Seen = std::unordered_set<const Header*>;

  const Test& test_;
  std::unique_ptr<Seen> seen_;  // Most searches need none.
};

}  // namespace cinn_ir::detail
