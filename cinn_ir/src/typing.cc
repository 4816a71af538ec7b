#include "typing.h"

#include <algorithm>

namespace cinn_ir::detail {
namespace {

Type Meet(Type a, Type b) { return CommonType(a, b).value_or(kUnknownType); }

}  // namespace

Type Widened(Type type, std::int64_t lanes) {
  if (lanes == 1) return type;
  return type.WithConst(false).is_plain() ? type.WithLanes(lanes) : kUnknownType;
}

Type BinaryType(Kind kind, Type a, Type b) {
  return kind < Kind::kEQ ? Meet(a, b) : kBool.WithLanes(std::max(a.lanes(), b.lanes()));
}

Type CommonTypeOf(const List<Expr>& operands) {
  Type type = operands.empty() ? kUnknownType : operands.front().type();
  for (const Expr& operand : operands) type = Meet(type, operand.type());
  return type;
}

Type ResultType(const Select& node) {
  return Meet(node.true_value.type(), node.false_value.type());
}

Type ResultType(const Ramp& node) {
  return Widened(Meet(node.base.type(), node.stride.type()), node.lanes);
}

Type ResultType(const Broadcast& node) {
  return Widened(node.value.type().WithConst(false), node.lanes);
}

Type ResultType(const Reduce& node) {
  return Meet(node.body.type(), node.init.defined() ? node.init.type() : node.body.type());
}

Type ResultType(const IntrinsicOp& node) {
  return node.types.empty() ? kUnknownType : node.types.front();
}

}  // namespace cinn_ir::detail
