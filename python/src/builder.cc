// builder.h and compute.h: operators and functions that check types as they build.
#include <cinn_ir/builder.h>
#include <cinn_ir/callee.h>
#include <cinn_ir/compute.h>
#include <cinn_ir/substitute.h>

#include "define.h"

namespace cinn_ir::python {
namespace {

/// An expression, or a number that does not know its type yet.
struct Operand {
  nb::object object;

  Expr As(Type like) const {
    Expr expr = AsExpr(object, like);
    if (!expr.defined()) ThrowWrongType(object, "Expr or a number");
    return expr;
  }
  Expr Beside(const Operand& other) const {
    const Node* node = NodeIn(other.object);
    return As(node != nullptr ? node->header()->type : Type());
  }
};

/// What an operator gives: an expression, or NotImplemented.
struct Built {
  Expr expr;
};

}  // namespace

template <>
struct Convert<Operand> {
  static Operand From(nb::handle object) { return {nb::borrow(object)}; }
  static std::string Hint(Flow flow) { return Convert<Expr>::Hint(flow); }
};
template <>
struct Convert<Built> {
  static nb::object To(const Built& built) {
    return built.expr.defined() ? ToPython(built.expr) : nb::not_implemented();
  }
  static std::string Hint(Flow flow) { return Convert<Expr>::Hint(flow); }
};
template <>
struct Convert<Stage> : ConvertBound<Stage> {};

namespace {

template <Kind kKind, bool kReflected = false>
Built Operator(const Expr& self, const Operand& operand) {
  Expr a = self;
  Expr b = AsExpr(operand.object, self.type());
  if (!b.defined()) return {};
  if (kReflected) std::swap(a, b);
  return {Binary(kKind, std::move(a), std::move(b))};
}

template <Kind kKind>
void AddOperator(nb::handle expr, const std::string& name) {
  Define(expr, ("__" + name + "__").c_str(), "self other", "", Operator<kKind>);
  if constexpr (!IsComparison(kKind))
    Define(expr, ("__r" + name + "__").c_str(), "self other", "", Operator<kKind, true>);
}

template <Kind kKind>
Expr Combine(const Operand& a, const Operand& b) {
  return Binary(kKind, a.Beside(b), b.Beside(a));
}

void BindOperators() {
  const nb::handle expr = nb::type<Expr>();
  AddOperator<Kind::kAdd>(expr, "add");
  AddOperator<Kind::kSub>(expr, "sub");
  AddOperator<Kind::kMul>(expr, "mul");
  AddOperator<Kind::kDiv>(expr, "truediv");
  AddOperator<Kind::kFloorDiv>(expr, "floordiv");
  AddOperator<Kind::kFloorMod>(expr, "mod");
  AddOperator<Kind::kAnd>(expr, "and");
  AddOperator<Kind::kOr>(expr, "or");
  AddOperator<Kind::kLT>(expr, "lt");
  AddOperator<Kind::kLE>(expr, "le");
  AddOperator<Kind::kGT>(expr, "gt");
  AddOperator<Kind::kGE>(expr, "ge");
  Define(expr, "__neg__", "self", "", +[](const Expr& self) { return -self; });
  Define(expr, "__invert__", "self", "", +[](const Expr& self) { return !self; });
  // Otherwise `0 <= i < n` would quietly lose its first half.
  Define(
      expr, "__bool__", "self", "", +[](const Expr& /*self*/) -> bool {
        throw nb::type_error("an Expr has no truth value; use &, | and ~, or `is None`");
      });
  expr.attr("__array_ufunc__") = nb::none();  // NumPy's scalars then defer to our operators.

  const nb::handle tensor = ClassOf(Kind::kTensor);
  Define(
      tensor, "__getitem__", "self indices", "Loads an element.",
      +[](const Tensor& self, nb::handle indices) {
        return self.At(PyTuple_Check(indices.ptr()) ? FromPython<List<Expr>>(indices)
                                                    : List<Expr>{FromPython<Expr>(indices)});
      });
  tensor.attr("__iter__") = nb::none();  // Python would count up through __getitem__ for ever.
}

void BindValues(nb::module_& module) {
  Define(module, "eq", "a b", "Builds `a == b`.", Combine<Kind::kEQ>);
  Define(module, "ne", "a b", "Builds `a != b`.", Combine<Kind::kNE>);
  Define(module, "minimum", "a b", "Builds a Min.", Combine<Kind::kMin>);
  Define(module, "maximum", "a b", "Builds a Max.", Combine<Kind::kMax>);
  Define(module, "cast", "type value", "Builds a Cast.", CastTo);
  Define(module, "apply", "callee args=", "Builds a Call. Known maths functions are pure.", Apply);
  Define(module, "_is_builtin_callee", "name", "", IsBuiltinCallee);
  Define(
      module, "literal", "value type=", "A number as a literal, of `type` if that is given.",
      +[](const Operand& value, Type type) {
        Expr expr = value.As(type);
        if (!type.is_unknown() && expr.type() != type)
          throw BuildError("this is no literal of type " + type.ToString());
        return expr;
      });
  Define(
      module, "where", "condition true_value false_value", "Builds a Select.",
      +[](const Expr& condition, const Operand& a, const Operand& b) {
        return Where(condition, a.Beside(b), b.Beside(a));
      });
  Define(
      module, "reduce_over", "op var extent body", "Combines `body` for `var` in [0, extent).",
      +[](ReduceOp op, const Var& var, const Operand& extent, const Expr& body) {
        return ReduceOver(op, var, extent.As(var.type()), body);
      });
  Define(
      module, "substitute", "node replacements",
      "Replaces the free uses of each variable, given as (variable, value) pairs.",
      +[](const Node& node, const Substitution& pairs) { return Substitute(node, pairs); });
}

template <AxisBinding (*kBind)(Var, Expr, Expr)>
std::pair<Axis, Expr> BoundAxis(const Var& var, const Operand& extent, const Operand& value) {
  AxisBinding binding = kBind(var, extent.As(var.type()), value.As(var.type()));
  return {std::move(binding.axis), std::move(binding.value)};
}

void BindStatements(nb::module_& module) {
  Define(
      module, "assign", "element value", "`assign(C[i, j], value)` builds a Store.",
      +[](const Ref<Load>& element, const Operand& value) {
        return Assign(element, value.As(element.type()));
      });
  Define(
      module, "let", "var value", "Builds a Let.",
      +[](const Var& var, const Operand& value) { return Bind(var, value.As(var.type())); });
  Define(module, "declare", "tensor", "Declares a temporary, or one more view.", Declare);
  Define(module, "if_", "condition then_case else_case=", "Builds an IfThenElse.", If);
  Define(
      module, "loop", "var begin end body kind=", "Builds a For.",
      +[](const Var& var, const Operand& begin, const Operand& end, const Body& body,
          ForKind kind) {
        return Loop(var, begin.As(var.type()), end.As(var.type()), body, kind);
      });
  Define(module, "spatial_axis", "var extent value", "An axis for `realize`.",
         BoundAxis<SpatialAxis>);
  Define(module, "reduce_axis", "var extent value", "An axis for `realize`.",
         BoundAxis<ReduceAxis>);
  Define(
      module, "realize", "name axes body", "A ScheduleBlock with the values of its axes.",
      +[](const Name& name, const std::vector<std::pair<Axis, Expr>>& axes, const Body& body) {
        std::vector<AxisBinding> bindings;
        for (const auto& [axis, value] : axes) bindings.push_back({axis, value});
        return Realize(name, bindings, body);
      });
}

template <Direction kDirection>
Argument Passed(const Node& value) {
  return {value, kDirection};
}

void BindFunctions(nb::module_& module) {
  Define(
      module, "placeholder", "name type shape scope=", "A tensor on a new buffer.",
      +[](const Name& name, Type type, const List<Expr>& shape, const Name& scope) {
        return Tensor(name, type, shape, scope);
      });
  Define(module, "in_", "value", "A tensor or a variable as an input.", Passed<Direction::kIn>);
  Define(module, "out", "value", "A tensor as an output.", Passed<Direction::kOut>);
  Define(module, "inout", "value", "A tensor that is updated.", Passed<Direction::kInOut>);
  Define(module, "function", "name args body", "Builds a LoweredFunc.", Function);

  const nb::class_<Stage> stage(module, "Stage", ClassOf(Kind::kTensor), nb::is_final(),
                                "A tensor, with the loop nest that fills it.");
  DefineProperty(stage, "loops", +[](const Stage& self) { return self.loops; });
  Define(
      module, "compute", "name shape formula",
      "Defines a tensor by a function that takes one variable for each axis.",
      +[](const Name& name, const List<Expr>& shape, nb::handle formula) {
        return ComputeFromAxes(name, shape, [&](const std::vector<Var>& axes) {
          return FromPython<Expr>(formula(*ToPython(axes)));
        });
      });
  Define(module, "function_of_stages", "name args stages",
         "Runs `stages` in order. One that is no parameter becomes a temporary.", FunctionOfStages);
}

}  // namespace

void BindBuilder(nb::module_& module) {
  BindOperators();
  BindValues(module);
  BindStatements(module);
  BindFunctions(module);
}

}  // namespace cinn_ir::python
