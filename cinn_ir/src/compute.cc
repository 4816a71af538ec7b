#include <cinn_ir/compute.h>
#include <cinn_ir/verify.h>

#include <algorithm>
#include <string>

namespace cinn_ir {

Tensor Placeholder(Name name, Type type, List<Expr> shape) {
  return {std::move(name), type, std::move(shape)};
}

Stage ComputeFromAxes(Name name, List<Expr> shape,
                      FunctionRef<Expr(const std::vector<Var>&)> formula) {
  std::vector<Var> axes;
  std::vector<AxisBinding> bindings;
  for (const Expr& extent : shape) {
    const std::string number = std::to_string(axes.size());
    const Type type = Downcast<Expr>(extent).type();
    axes.emplace_back("v" + number, type);
    bindings.push_back(SpatialAxis(axes.back(), extent, Var("i" + number, type)));
  }
  const Expr value = Downcast<Expr>(formula(axes));
  const Tensor tensor(name, value.type(), shape);
  Stmt nest =
      Realize(std::move(name), bindings, Assign(tensor, {axes.begin(), axes.size()}, value));
  for (std::size_t i = shape.size(); i-- > 0;) {
    nest = Loop(Downcast<Var>(bindings[i].value), Expr::Int(shape[i].type(), 0), shape[i], nest);
  }
  return {tensor, nest};
}

Expr ReduceOver(ReduceOp op, Var var, Expr extent, Expr body) {
  const Axis axis = ReduceAxis(std::move(var), std::move(extent), {}).axis;
  Expr reduce = Make(Reduce{op, {}, std::move(body), {axis}});
  detail::RequireWellTyped(reduce);
  return reduce;
}

LoweredFunc FunctionOfStages(Name name, List<Argument> args, const std::vector<Stage>& stages) {
  std::vector<Stmt> stmts;
  for (const Stage& stage : stages) {
    const auto is_stage = [&](const Argument& arg) {
      return arg.value.SameAs(stage) || arg.value.SameAs(stage->buffer);
    };
    if (std::none_of(args.begin(), args.end(), is_stage)) stmts.push_back(Declare(stage));
  }
  for (const Stage& stage : stages) stmts.push_back(stage.loops);
  LoweredFunc func = Function(std::move(name), std::move(args), std::move(stmts));
  Verify(func);
  return func;
}

}  // namespace cinn_ir
