// The type of each expression. An ill-typed one is `unknown`; type_check.h says why.
#pragma once

#include <cinn_ir/func.h>

#include <algorithm>
#include <type_traits>

namespace cinn_ir::detail {

Type BinaryType(Kind kind, Type a, Type b);
Type Widened(Type type, std::int64_t lanes);
/// The type of an element of type `element` under these indices, which may be vectors.
inline Type AccessType(Type element, const List<Expr>& indices) {
  int lanes = 1;
  for (const Expr& index : indices) lanes = std::max(lanes, index.type().lanes());
  return lanes == 1 ? element.WithConst(false) : Widened(element.WithConst(false), lanes);
}
Type CommonTypeOf(const List<Expr>& operands);

inline Type ResultType(const IntImm& node) { return node.type; }
inline Type ResultType(const UIntImm& node) { return node.type; }
inline Type ResultType(const FloatImm& node) { return node.type; }
inline Type ResultType(const StringImm& /*node*/) { return kHandle; }
inline Type ResultType(const Constant& node) { return node.type.Pointer(); }
inline Type ResultType(const VarNode& node) { return node.type; }
inline Type ResultType(const Minus& node) { return node.value.type().WithConst(false); }
inline Type ResultType(const Not& node) { return kBool.WithLanes(node.value.type().lanes()); }
inline Type ResultType(const Cast& node) { return node.type; }
inline Type ResultType(const Sum& node) { return CommonTypeOf(node.operands); }
inline Type ResultType(const Product& node) { return CommonTypeOf(node.operands); }
inline Type ResultType(const Load& node) { return AccessType(node.tensor->type, node.indices); }
inline Type ResultType(const IndirectLoad& node) {
  return AccessType(node.pointer.type().Element(), node.indices);
}
inline Type ResultType(const Call& node) { return node.type; }
inline Type ResultType(const PrimitiveNode& /*node*/) { return kUnknownType; }
inline Type ResultType(const TensorOperand& node) {
  return node.tensor->type.bits() > 0 ? node.tensor->type.Pointer() : kUnknownType;
}
inline Type ResultType(const BufferOperand& node) { return node.type; }
Type ResultType(const Select& node);
Type ResultType(const Ramp& node);
Type ResultType(const Broadcast& node);
Type ResultType(const Reduce& node);
Type ResultType(const IntrinsicOp& node);

template <class T>
[[gnu::always_inline]] inline Type TypeOf([[maybe_unused]] Kind kind,
                                          [[maybe_unused]] const T& node) {
  if constexpr (std::is_same_v<T, BinaryOp>) {
    const Type a = node.a.type();
    if (a == node.b.type() && a.is_plain()) [[likely]] {
      return kind < Kind::kEQ ? a : kBool;
    }
    return BinaryType(kind, a, node.b.type());
  } else if constexpr (IsExpr(NodeTraits<T>::kKind)) {
    return ResultType(node);
  } else {
    return kVoid;
  }
}

}  // namespace cinn_ir::detail
