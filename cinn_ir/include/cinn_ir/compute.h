// Defines tensors by formulas, and builds the function that computes them.
#pragma once

#include <cinn_ir/builder.h>
#include <cinn_ir/function_ref.h>

#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

namespace cinn_ir {

/// An input.
Tensor Placeholder(Name name, Type type, List<Expr> shape);

/// A tensor, with the loop nest that fills it. The nest has one block, of the tensor's name.
struct Stage : Tensor {
  Stmt loops;
};

/// `formula` gets one variable for each axis, and returns that element.
Stage ComputeFromAxes(Name name, List<Expr> shape,
                      FunctionRef<Expr(const std::vector<Var>&)> formula);

namespace detail {
template <class F, class... Vars>
Expr CallWithAxes(const F& formula, const std::vector<Var>& axes, const Vars&... taken) {
  constexpr std::size_t kMostAxes = 8;
  constexpr std::size_t kTaken = sizeof...(Vars);
  if constexpr (std::is_invocable_v<F, Vars...>) {
    if (axes.size() == kTaken) return formula(taken...);
  } else if constexpr (kTaken < kMostAxes) {
    if (axes.size() > kTaken) return CallWithAxes(formula, axes, taken..., axes[kTaken]);
  }
  throw BuildError("a formula must take one variable for each axis of its tensor");
}
}  // namespace detail

/// `Compute("B", {8, 4}, [&](Var i, Var j) { return A(i, j) * 2.0f; })`.
template <class F>
Stage Compute(Name name, List<Expr> shape, const F& formula) {
  return ComputeFromAxes(std::move(name), std::move(shape), [&](const std::vector<Var>& axes) {
    return detail::CallWithAxes(formula, axes);
  });
}

/// Combines `body` for each `var` in [0, extent).
Expr ReduceOver(ReduceOp op, Var var, Expr extent, Expr body);

/// Runs `stages` in order. One that is no parameter becomes a temporary. Throws VerifyError if a
/// formula uses a tensor that is neither a parameter nor a stage.
LoweredFunc FunctionOfStages(Name name, List<Argument> args, const std::vector<Stage>& stages);

}  // namespace cinn_ir
