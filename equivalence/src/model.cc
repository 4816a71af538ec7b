#include "model.h"

#include <cinn_ir/effects.h>

#include <algorithm>

#include "indices.h"

namespace cinn_ir::proving {

bool HasTrap(const Model& model) {
  return std::ranges::any_of(model.operations,
                             [](const Operation& operation) { return operation.traps != 0; });
}

double Array::Admitted(double value) const {
  const bool is_free = std::isinf(begin) && std::isinf(end);
  return is_free || (value >= begin && value < end) ? value : std::isinf(begin) ? end - 1 : begin;
}

bool ModelLoop::is_thread() const { return kind == ForKind::kBound && IsThreadAxis(axis); }

std::vector<Var> Nest::Vars() const {
  std::vector<Var> vars;
  vars.reserve(bounds.size());
  for (const Bounds& each : bounds) vars.push_back(each.var);
  return vars;
}

bool Nest::IsFixed(const Expr& expr) const {
  return std::ranges::none_of(bounds, [&](const Bounds& each) { return Mentions(expr, each.var); });
}

bool Nest::IsAffine(const Expr& expr) const {
  return !AnyNode(expr, [&](const Node& node) {
    return IsNonlinearNode(node) && !IsFixed(Downcast<Expr>(node));
  });
}

bool Statement::IsOneElement(const ArrayAccess& a, const ArrayAccess& b) const {
  return a.array == b.array && std::ranges::equal(a.cell, b.cell, [&](int x, int y) {
           return SameExpr(nest.formulas[x], nest.formulas[y]);
         });
}

std::size_t Model::CommonDepth(int a, int b) const {
  const std::vector<int>& around = statements[a].loops;
  return std::ranges::mismatch(around, statements[b].loops).in1 - around.begin();
}

std::vector<std::size_t> Model::BoundLoops(int statement) const {
  std::vector<std::size_t> depths;
  const std::vector<int>& around = statements[statement].loops;
  for (std::size_t depth = 0; depth < around.size(); ++depth) {
    if (loops[around[depth]].kind == ForKind::kBound) depths.push_back(depth);
  }
  return depths;
}

std::vector<std::size_t> Model::BlockLoops(int statement) const {
  std::vector<std::size_t> depths = BoundLoops(statement);
  std::erase_if(depths, [&](std::size_t depth) { return !IsBlockAxis(AxisAt(statement, depth)); });
  return depths;
}

std::vector<std::size_t> Model::ThreadLoops(int statement) const {
  std::vector<std::size_t> depths = BoundLoops(statement);
  std::erase_if(depths, [&](std::size_t depth) { return IsBlockAxis(AxisAt(statement, depth)); });
  return depths;
}

std::vector<std::size_t> Model::OwnerLoops(int statement, int array) const {
  const Copies copies = arrays[array].copies;
  if (copies == Copies::kOne) return {};
  return copies == Copies::kPerBlock ? BlockLoops(statement) : BoundLoops(statement);
}

std::optional<std::size_t> Model::LoopOn(int statement, const Name& axis) const {
  const std::vector<int>& around = statements[statement].loops;
  for (std::size_t depth = 0; depth < around.size(); ++depth) {
    const ModelLoop& loop = loops[around[depth]];
    if (loop.kind == ForKind::kBound && loop.axis == axis) return depth;
  }
  return std::nullopt;
}

bool Model::HasAxes(int b, int a, const std::vector<std::size_t>& depths) const {
  return std::ranges::all_of(
      depths, [&](std::size_t depth) { return LoopOn(b, AxisAt(a, depth)).has_value(); });
}

}  // namespace cinn_ir::proving
