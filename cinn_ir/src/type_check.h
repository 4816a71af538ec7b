// The rules of types and ranks, shared by the builder and by Verify.
#pragma once

#include <cinn_ir/stmt.h>

#include <optional>
#include <string>

namespace cinn_ir::detail {

/// What is wrong with this one node, taking its children as they are.
std::optional<std::string> TypeProblem(const Node& node);

// Shortcuts for what nearly all of a program is. Each implies that TypeProblem finds nothing.

inline bool IsPlainlyTyped(Kind kind, const BinaryOp& op) {
  const Type type = op.a.type();
  return type == op.b.type() && type.is_number() && kind < Kind::kAnd;
}

inline bool IsPlainlyTyped(const Tensor& tensor, const List<Expr>& indices) {
  for (const Expr& index : indices) {
    if (index.type() != kInt32 && index.type() != kInt64) return false;
  }
  return !tensor->shape || tensor->shape->size() == indices.size();
}

inline bool IsPlainlyTyped(const Store& store) {
  return store.value.type() == store.tensor->type && store.value.type().is_plain() &&
         IsPlainlyTyped(store.tensor, store.indices);
}

inline bool IsPlainlyTyped(const For& loop) {
  const Type type = loop.var.type();
  return (type == kInt32 || type == kInt64) && loop.begin.type() == type &&
         loop.end.type() == type && loop.kind != ForKind::kVectorized;
}

}  // namespace cinn_ir::detail
