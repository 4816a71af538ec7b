#include "roots.h"

#include <algorithm>

namespace cinn_ir::detail {

Root::Root(const Node& own, const Node& other, bool as_module)
    : given_(own), node_(Downcast<Node>(own)) {
  if (IsExpr(node_.kind()) && (other.Is<Evaluate>() || other.Is<Block>())) {
    node_ = Make(Evaluate{Downcast<Expr>(node_)});
    added_steps_ += 1;
  }
  if (IsStmt(node_.kind()) && !node_.Is<Block>() && other.Is<Block>()) {
    node_ = Body(Downcast<Stmt>(node_));
    added_steps_ += 2;
  }
  if (as_module && node_.Is<FuncNode>()) {
    node_ = Make(ModuleNode{.functions = {Downcast<LoweredFunc>(node_)}});
    added_steps_ += 2;
  }
}

Path Root::FromGiven(Path path) const {
  const std::size_t kept = !path.empty() && path.back().is_missing() ? 1 : 0;
  path.erase(path.begin(), path.begin() + static_cast<std::ptrdiff_t>(
                                              std::min(added_steps_, path.size() - kept)));
  return path;
}

}  // namespace cinn_ir::detail
