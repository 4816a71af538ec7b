#pragma once

#include <cinn_ir/function_ref.h>
#include <cinn_ir/storage.h>

#include <utility>
#include <vector>

namespace cinn_ir {

using Substitution = std::vector<std::pair<Var, Expr>>;

/// Replaces the free uses of each variable, all at once. A definition that would capture a name
/// in a replacement is renamed, from `i` to `i_1` or the next unused suffix. Types are not checked.
/// The shape of a tensor that `node` does not define is read in the scope of each use, so where a
/// loop may hide a size, substitute in the whole function.
Node Substitute(const Node& node, const Substitution& substitution);

inline Expr Substitute(const Expr& expr, const Substitution& substitution) {
  return Downcast<Expr>(Substitute(static_cast<const Node&>(expr), substitution));
}
inline Stmt Substitute(const Stmt& stmt, const Substitution& substitution) {
  return Downcast<Stmt>(Substitute(static_cast<const Node&>(stmt), substitution));
}

/// The variables, tensors and buffers that `node` uses and does not define, by first use. A
/// buffer stands for its own view.
std::vector<Node> FreeNames(const Node& node);

/// Gives each For the variable that `rename` makes of its own, outer loops first. That must be one
/// which the program does not use. A statement that stands in two places is renamed twice.
Node RenameLoops(const Node& node, FunctionRef<Var(const Var&)> rename);

}  // namespace cinn_ir
