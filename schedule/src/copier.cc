#include "copier.h"

#include <fmt/core.h>

#include <algorithm>

#include "band.h"
#include "edit.h"
#include "faults.h"
#include "names.h"
#include "stage.h"

namespace cinn_ir::scheduling {
namespace {

class Copier {
 public:
  Copier(const Step& step, const Site& block, std::size_t level,
         std::vector<const Access*> accesses)
      : step_(step),
        block_(block),
        level_(level),
        accesses_(std::move(accesses)),
        depth_(block.DepthAt(level)),
        known_(step.program.KnownOutside(block, level)) {}

  Stmt Copy(const Name& name, const Tensor& to, const Tensor& from, std::vector<Region> also_safe,
            bool any_is_safe) const {
    PoolVector<Stmt> stmts;
    if (const std::optional<Region> box = Box(from->shape, std::move(also_safe), any_is_safe)) {
      stmts.push_back(Emit(*box, name, to, from));
    } else {
      for (const Access* access : accesses_) {
        stmts.push_back(
            Emit(RegionOf(*access, depth_),
                 stmts.empty() ? name : Name(fmt::format("{}_part{}", name.view(), stmts.size())),
                 to, from));
      }
    }
    Stmt copy = stmts.size() == 1 ? std::move(stmts[0]) : Sequence(stmts);
    // Lets were replaced by their values, so every name is the function's.
    if (step_.program.has_declarations())
      step_.RequireSameNames(copy, block_.UpTo(0), block_.UpTo(level_));
    return copy;
  }

 private:
  std::optional<Region> Box(const Shape& shape, std::vector<Region> safe, bool any_is_safe) const {
    const std::vector<Expr>& element = *accesses_[0]->element;
    std::vector<std::optional<Extent>> extents;
    bool is_exact = accesses_.size() == 1;
    for (const Access* access : accesses_) {
      if (!access->element || access->element->size() != element.size())
        step_.Refuse("the block indexes the buffer in several ways");
      RequireSafeHull(step_, *access, depth_);
      safe.push_back(RegionOf(*access, depth_));
      Hull hull = HullOf(safe.back(), known_);
      is_exact &= hull.is_exact;
      for (std::size_t i = 0; i < extents.size(); ++i)
        Unite(extents[i], hull.tight[i], known_, element[i].type());
      if (access == accesses_[0]) extents = std::move(hull.tight);
    }
    any_is_safe &= shape.has_value();
    const Domain& first = *accesses_[0]->domain;
    Region box{
        {{first.loops.begin(), first.loops.begin() + static_cast<std::ptrdiff_t>(depth_)}, {}},
        depth_,
        {}};
    box.domain.loops.reserve(depth_ + extents.size());
    box.coordinates.reserve(extents.size());
    for (const Expr& guard : first.guards) {
      const auto has_it = [&](const Access* access) {
        const std::vector<Expr>& guards = access->domain->guards;
        return std::any_of(guards.begin(), guards.end(),
                           [&](const Expr& other) { return SameExpr(guard, other); });
      };
      if (IsPure(guard) && !first.Varies(guard, depth_) &&
          std::all_of(accesses_.begin(), accesses_.end(), has_it))
        box.domain.guards.push_back(guard);
    }
    for (std::size_t i = 0; i < extents.size(); ++i) {
      const Type type = element[i].type() == kInt64 || (shape && (*shape)[i].type() == kInt64)
                            ? kInt64
                        : element[i].type().is_unknown() ? kUnknownType
                                                         : kInt32;
      if (!extents[i] && !any_is_safe) return std::nullopt;
      if (shape && !is_exact) {
        const Linear last = known_.Linearize((*shape)[i]) - 1;
        const Extent wanted = extents[i].value_or(Extent{0, last});
        extents[i] = {known_.Extreme(Kind::kMax, wanted.min, 0, type),
                      known_.Extreme(Kind::kMin, wanted.max, last, type)};
      }
      const Expr count = (extents[i]->max - extents[i]->min + 1).ToExpr(type);
      const Var var =
          step_.NewLoopVar("cache_ax" + std::to_string(i), type.is_unknown() ? count.type() : type);
      box.domain.loops.push_back({var, ValueFor(var, 0), Converted(count, var.type())});
      box.coordinates.push_back(Linear(extents[i]->min).AddTerm(var, 1).ToExpr(var.type()));
    }
    return is_exact || any_is_safe || Covers(safe, box, known_) ? std::optional(std::move(box))
                                                                : std::nullopt;
  }

  Stmt Emit(const Region& region, const Name& name, const Tensor& to, const Tensor& from) const {
    const auto checked = [&](const Expr& expr) -> Expr {
      if (!IsPure(expr))
        step_.Refuse(fmt::format("which elements it touches depends on {}", Show(expr)));
      return expr;
    };
    std::vector<For> loops;
    loops.reserve(region.domain.loops.size());
    bool is_borrowed = false;
    for (std::size_t i = depth_; i < region.domain.loops.size(); ++i) {
      const LoopRange& loop = region.domain.loops[i];
      loops.push_back({loop.var, checked(loop.begin), checked(loop.end), {}});
      is_borrowed |= !Stem(loop.var).starts_with("cache_ax") || loop.loop.defined();
    }
    std::vector<Expr> guards;
    for (const Expr& guard : region.domain.guards) {
      if (!known_.Prove(checked(guard))) guards.push_back(guard);
    }
    const auto* model = block_.stmt().As<ScheduleBlockRealize>();
    const bool states_kinds = model != nullptr && !model->block->axes.empty() &&
                              model->block->axes[0].kind != AxisKind::kUnstated;
    std::vector<Axis> axes;
    PoolVector<Expr> vars;
    axes.reserve(region.coordinates.size());
    vars.reserve(region.coordinates.size());
    for (const Expr& coordinate : region.coordinates) {
      Axis axis{Var("v" + std::to_string(axes.size()), checked(coordinate).type())};
      if (states_kinds) axis.kind = AxisKind::kSpatial;
      if (states_kinds && to->shape) axis.info = {ValueFor(axis.var, 0), (*to->shape)[axes.size()]};
      vars.push_back(axis.var);
      axes.push_back(std::move(axis));
    }
    const List<Expr> indices(std::make_move_iterator(vars.begin()), vars.size());
    const Stmt store = Make(Store{to, indices, Make(Load{from, indices})});
    const Stmt nest = Assemble(
        loops, guards, BlockLike(block_.stmt(), name, std::move(axes), region.coordinates, store));
    return is_borrowed ? step_.WithNewLoops(nest) : nest;
  }

  const Step& step_;
  const Site& block_;
  std::size_t level_;
  std::vector<const Access*> accesses_;
  std::size_t depth_;
  Simplifier known_;
};

}  // namespace

Stmt CopyOf(const Step& step, Touched touched, const Name& name, const Tensor& to,
            const Tensor& from, std::vector<Region> also_safe, bool any_is_safe) {
  return Copier(step, touched.block, touched.level, std::move(touched.accesses))
      .Copy(name, to, from, std::move(also_safe), any_is_safe);
}

}  // namespace cinn_ir::scheduling
