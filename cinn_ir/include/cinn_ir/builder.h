// Builds IR with C++ operators. Unlike Make, everything here throws BuildError on mixed types.
#pragma once

#include <cinn_ir/error.h>
#include <cinn_ir/func.h>

#include <cstdint>
#include <utility>
#include <vector>

namespace cinn_ir {

namespace detail {
void RequireWellTyped(const Node& node);
}

/// MakeBinary, with the operands' types checked.
inline Expr Binary(Kind kind, Expr&& a, Expr&& b) {
  const bool plain = a.defined() && b.defined() && a.type() == b.type() && a.type().is_number() &&
                     kind < Kind::kAnd;
  Expr node = detail::MakeBinary(kind, std::move(a), std::move(b));
  if (!plain) detail::RequireWellTyped(node);
  return node;
}

#define CINN_IR_BUILDS(function, kind) \
  inline Expr function(Expr a, Expr b) { return Binary(Kind::kind, std::move(a), std::move(b)); }
CINN_IR_BUILDS(operator+, kAdd)
CINN_IR_BUILDS(operator-, kSub)
CINN_IR_BUILDS(operator*, kMul)
CINN_IR_BUILDS(operator/, kDiv)
CINN_IR_BUILDS(operator%, kMod)
CINN_IR_BUILDS(operator==, kEQ)
CINN_IR_BUILDS(operator!=, kNE)
CINN_IR_BUILDS(operator<, kLT)
CINN_IR_BUILDS(operator<=, kLE)
CINN_IR_BUILDS(operator>, kGT)
CINN_IR_BUILDS(operator>=, kGE)
CINN_IR_BUILDS(operator&&, kAnd)
CINN_IR_BUILDS(operator||, kOr)
CINN_IR_BUILDS(Minimum, kMin)
CINN_IR_BUILDS(Maximum, kMax)
CINN_IR_BUILDS(FloorDivide, kFloorDiv)
CINN_IR_BUILDS(FloorModulo, kFloorMod)
#undef CINN_IR_BUILDS

Expr operator-(Expr value);
Expr operator!(Expr value);
Expr CastTo(Type type, Expr value);
/// A Select.
Expr Where(Expr condition, Expr true_value, Expr false_value);
/// A Call, with the type and the effect that DefaultCall gives it.
Expr Apply(Name callee, List<Expr> args = {});
/// A Constant from literals of type `type`, in row-major order.
Expr MakeConstant(Type type, List<std::int64_t> shape, const std::vector<Expr>& elements);

Stmt Assign(const Tensor& tensor, List<Expr> indices, Expr value);
/// `Assign(C(i, j), value)` stores to the element that the load names.
Stmt Assign(const Ref<Load>& element, Expr value);
/// A Let.
Stmt Bind(Var var, Expr value);
/// Declares the buffer if `tensor` is its own view, and else the view.
Stmt Declare(const Tensor& tensor);
Stmt If(Expr condition, Body then_case, Body else_case = {});
Stmt Loop(Var var, Expr begin, Expr end, Body body, ForKind kind = ForKind::kSerial);

struct AxisBinding {
  Axis axis;
  Expr value;
};
AxisBinding SpatialAxis(Var var, Expr extent, Expr value);
AxisBinding ReduceAxis(Var var, Expr extent, Expr value);
/// A ScheduleBlock with the values of its axes.
Stmt Realize(Name name, const std::vector<AxisBinding>& axes, Body body);

Argument In(const Tensor& tensor);
Argument Out(const Tensor& tensor);
Argument InOut(const Tensor& tensor);
Argument In(Var var);
LoweredFunc Function(Name name, List<Argument> args, Body body);

}  // namespace cinn_ir
