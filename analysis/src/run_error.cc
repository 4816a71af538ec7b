#include <cinn_ir/interpreter.h>
#include <cinn_ir/stack.h>
#include <cinn_ir/traverse.h>

namespace cinn_ir {
namespace {

using Turns = std::vector<std::pair<Node, std::size_t>>;

/// Lists each node above `target` with the child that leads to it, innermost first.
bool FindTurns(const Node& node, const Stmt& target, Turns& turns) {
  bool found = node.SameAs(target);
  std::size_t ordinal = 0;
  ForEachChild(node, [&](const Node& child, Role /*role*/) {
    if (!found && !IsExpr(child.kind())) {
      found = WithStack([&] { return FindTurns(child, target, turns); });
      if (found) turns.emplace_back(node, ordinal);
    }
    ++ordinal;
  });
  return found;
}

}  // namespace

Path RunError::PathIn(const Node& root) const {
  Turns turns;
  FindTurns(root, stmt_, turns);
  Path path;
  for (; !turns.empty(); turns.pop_back())
    AppendChildPath(turns.back().first, turns.back().second, path);
  return path;
}

}  // namespace cinn_ir
