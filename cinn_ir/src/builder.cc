#include <cinn_ir/builder.h>
#include <cinn_ir/callee.h>
#include <cinn_ir/numbers.h>
#include <fmt/core.h>

#include <algorithm>

#include "type_check.h"

namespace cinn_ir {

void detail::RequireWellTyped(const Node& node) {
  if (const std::optional<std::string> problem = TypeProblem(node)) throw BuildError(*problem);
}

namespace {

using detail::RequireWellTyped;

template <class T>
Ref<T> Checked(T fields) {
  Ref<T> node = Make(std::move(fields));
  RequireWellTyped(node);
  return node;
}

AxisBinding BoundAxis(AxisKind kind, Var var, Expr extent, Expr value) {
  const Type type = Downcast<Var>(var).type();
  Expr zero = Expr::Int(type.is_integer() ? type : kInt32, 0);
  return {{std::move(var), kind, {std::move(zero), std::move(extent)}}, std::move(value)};
}

}  // namespace

Expr operator-(Expr value) { return Checked(Minus{std::move(value)}); }

Expr operator!(Expr value) { return Checked(Not{std::move(value)}); }

Expr CastTo(Type type, Expr value) { return Checked(Cast{type, std::move(value)}); }

Expr Where(Expr condition, Expr true_value, Expr false_value) {
  return Checked(Select{std::move(condition), std::move(true_value), std::move(false_value)});
}

Expr Apply(Name callee, List<Expr> args) {
  return Checked(DefaultCall(std::move(callee), std::move(args)));
}

Expr MakeConstant(Type type, List<std::int64_t> shape, const std::vector<Expr>& elements) {
  std::string bytes;
  for (const Expr& element : elements) {
    std::uint64_t bits = 0;
    if (const auto* real = element.As<FloatImm>(); real != nullptr && real->type == type) {
      bits = EncodeFloat(type, real->value);
    } else if (const auto* integer = element.As<IntImm>();
               integer != nullptr && integer->type == type) {
      bits = static_cast<std::uint64_t>(integer->value);
    } else if (const auto* natural = element.As<UIntImm>();
               natural != nullptr && natural->type == type) {
      bits = natural->value;
    } else {
      throw BuildError(
          fmt::format("each element of this Constant must be a {} literal", type.ToString()));
    }
    bytes.append(reinterpret_cast<const char*>(&bits), (type.bits() + 7) / 8);
  }
  return Make(Constant{type, std::move(shape), {std::move(bytes)}});
}

Ref<Load> Tensor::At(List<Expr> indices) const {
  Ref<Load> load = Make(Load{*this, std::move(indices)});
  if (!detail::IsPlainlyTyped(*this, load->indices)) RequireWellTyped(load);
  return load;
}

Stmt Assign(const Tensor& tensor, List<Expr> indices, Expr value) {
  Ref<Store> store = Make(Store{tensor, std::move(indices), std::move(value)});
  if (!detail::IsPlainlyTyped(*store)) RequireWellTyped(store);
  return store;
}

Stmt Assign(const Ref<Load>& element, Expr value) {
  if (!element.defined()) detail::ThrowWrongKind(element, Ref<Load>::kExpected);
  return Assign(element->tensor, element->indices, std::move(value));
}

Stmt Bind(Var var, Expr value) {
  return Checked(Let{std::move(var), Downcast<Expr>(std::move(value))});
}

Stmt Declare(const Tensor& tensor) {
  if (Downcast<Tensor>(tensor).is_own_view()) return Make(DeclareBuffer{tensor->buffer});
  return Make(DeclareTensor{tensor});
}

Stmt If(Expr condition, Body then_case, Body else_case) {
  return Checked(IfThenElse{std::move(condition), std::move(then_case), std::move(else_case)});
}

Stmt Loop(Var var, Expr begin, Expr end, Body body, ForKind kind) {
  Ref<For> loop =
      Make(For{std::move(var), std::move(begin), std::move(end), std::move(body), kind});
  if (!detail::IsPlainlyTyped(*loop)) RequireWellTyped(loop);
  return loop;
}

AxisBinding SpatialAxis(Var var, Expr extent, Expr value) {
  return BoundAxis(AxisKind::kSpatial, std::move(var), std::move(extent), std::move(value));
}

AxisBinding ReduceAxis(Var var, Expr extent, Expr value) {
  return BoundAxis(AxisKind::kReduce, std::move(var), std::move(extent), std::move(value));
}

Stmt Realize(Name name, const std::vector<AxisBinding>& axes, Body body) {
  std::vector<Axis> declared;
  std::vector<Expr> values;
  for (const AxisBinding& binding : axes) {
    declared.push_back(binding.axis);
    values.push_back(binding.value);
  }
  return Checked(ScheduleBlockRealize{
      std::move(values),
      Checked(ScheduleBlock{std::move(name), std::move(declared), std::move(body)})});
}

Argument In(const Tensor& tensor) { return {Node(tensor), Direction::kIn}; }
Argument Out(const Tensor& tensor) { return {Node(tensor), Direction::kOut}; }
Argument InOut(const Tensor& tensor) { return {Node(tensor), Direction::kInOut}; }
Argument In(Var var) { return {Node(std::move(var)), Direction::kIn}; }

LoweredFunc Function(Name name, List<Argument> args, Body body) {
  return Make(FuncNode{std::move(name), std::move(args), std::move(body)});
}

}  // namespace cinn_ir
