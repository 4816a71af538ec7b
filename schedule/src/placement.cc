#include "placement.h"

#include <fmt/core.h>

#include "edit.h"

namespace cinn_ir::scheduling {

Placement Place(const Step& step, const Stage& stage, const std::vector<Extent>& box,
                const Hull& wanted, Simplifier known, bool keep_unit_loops) {
  Placement placement{{}, {}, std::vector<Linear>(box.size()), {}};
  for (const Expr& guard : stage.OuterGuards()) {
    if (!known.Prove(guard)) placement.guards[0].push_back(guard);
  }
  for (const int part : {0, 1}) {
    for (std::size_t axis = 0; axis < box.size(); ++axis) {
      if (stage.IsSpatial(axis) != (part == 0)) continue;
      const Type type = stage.axes()[axis].type();
      Extent range = wanted.loose[axis].value_or(box[axis]);
      if (known.ProveNonNegative(box[axis].min - range.min)) range.min = box[axis].min;
      if (known.ProveNonNegative(range.max - box[axis].max)) range.max = box[axis].max;
      const Linear extent = range.max - range.min + 1;
      Linear& value = placement.values[axis] = range.min;
      if (keep_unit_loops || extent.AsConstant() != 1) {
        const Var var = step.NewLoopVar(
            fmt::format("ax{}", placement.loops[0].size() + placement.loops[1].size()),
            type.is_unknown() ? extent.ToExpr(type).type() : type);
        placement.loops[part].push_back({var, ValueFor(var, 0), ValueFor(var, extent), {}});
        known.Bind(var, placement.loops[part].back().begin, placement.loops[part].back().end);
        if (extent.AsConstant() != 1) value.AddTerm(var, 1);
      }
      Confine(value, box[axis], type, known, placement.guards[part]);
      if (wanted.tight[axis])
        Confine(value, *wanted.tight[axis], type, known, placement.guards[part]);
    }
  }
  placement.known = std::move(known);
  return placement;
}

Stmt Emit(const Stage& stage, const Stage* init, const Placement& placement) {
  Stmt body = Assemble(placement.loops[1], placement.guards[1],
                       stage.At(placement.values, placement.known));
  if (init != nullptr) {
    std::vector<Linear> element;
    for (const AxisIndex& index : stage.indices()) {
      element.push_back(index.axis
                            ? Linear(index.offset).Add(placement.values[*index.axis], index.sign)
                            : index.offset);
    }
    body = Sequence({init->At(init->AxesFor(element), placement.known), body});
  }
  return Assemble(placement.loops[0], placement.guards[0], body);
}

Hull OfAxes(const Stage& stage, const Hull& elements, const std::vector<AxisIndex>& indices) {
  const std::vector<std::optional<Extent>> unknown(stage.axes().size());
  Hull axes{unknown, unknown};
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const AxisIndex& index = indices[i];
    const auto invert = [&](const std::optional<Extent>& extent) -> std::optional<Extent> {
      if (!extent) return std::nullopt;
      return Extent{index.Invert(index.sign > 0 ? extent->min : extent->max),
                    index.Invert(index.sign > 0 ? extent->max : extent->min)};
    };
    if (!index.axis) continue;
    axes.loose[*index.axis] = invert(elements.loose[i]);
    axes.tight[*index.axis] = invert(elements.tight[i]);
  }
  return axes;
}

std::vector<Expr> Coordinates(const Stage& stage, const Placement& placement, bool only_spatial) {
  std::vector<Expr> coordinates;
  for (std::size_t axis = 0; axis < stage.axes().size(); ++axis) {
    if (!only_spatial || stage.IsSpatial(axis))
      coordinates.push_back(placement.values[axis].ToExpr(stage.axes()[axis].type()));
  }
  return coordinates;
}

}  // namespace cinn_ir::scheduling
