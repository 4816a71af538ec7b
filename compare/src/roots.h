// Redundant braces make no difference at the root either: a value, the statement that evaluates
// it, and a Block of that statement are one program.
#pragma once

#include <cinn_ir/func.h>
#include <cinn_ir/path.h>

#include <cstddef>

namespace cinn_ir::detail {

/// `node` without such wrappers. Throws BuildError on an empty handle.
inline const Node& Unwrapped(const Node& node) {
  if (!node.defined()) [[unlikely]] {
    ThrowWrongKind(node, Node::kExpected);
  }
  const auto* block = node.As<Block>();
  const Node& stmt = block != nullptr && block->stmts.size() == 1 ? block->stmts.front() : node;
  const auto* evaluate = stmt.As<Evaluate>();
  return evaluate != nullptr ? evaluate->value : stmt;
}

/// A root, put in the wrappers that the other root has.
class Root {
 public:
  /// `as_module` wraps a function even if `other` is no Module.
  Root(const Node& own, const Node& other, bool as_module = false);

  const Node& given() const { return given_; }
  const Node& node() const { return node_; }
  /// A path from `node()` as a path from the root as it was given.
  Path FromGiven(Path path) const;
  std::size_t added_steps() const { return added_steps_; }

 private:
  const Node& given_;
  Node node_;
  std::size_t added_steps_ = 0;
};

}  // namespace cinn_ir::detail
