// Primitives that take a reduction apart.
#include <cinn_ir/scalar.h>
#include <fmt/core.h>

#include <algorithm>

#include "band.h"
#include "edit.h"
#include "faults.h"
#include "names.h"
#include "primitives.h"
#include "stage.h"

namespace cinn_ir::scheduling {
namespace {

/// In a dump, the init's literal is all that tells the type.
Type TypeOfPartials(const Step& step, const Access& write, const AccessList& accesses) {
  Type type = write.update->tensor->type;
  if (const Access* init = FindInit(write, accesses); type.is_unknown() && init != nullptr)
    type = init->node.As<Store>()->value.type();
  if (!type.is_plain())
    step.Refuse(fmt::format("{} is not known to hold single numbers; declare its type",
                            write.buffer->name.view()));
  return type;
}

/// The level from which on the partial results are computed apart: nothing there writes their
/// inputs, and the loops that leave the final reduction hold nothing else.
std::size_t OutermostLevel(const Site& block, const Buffer& accumulator,
                           FunctionRef<bool(const Var&)> leaves) {
  BufferList inputs = block.effects().reads;
  std::erase_if(inputs, [&](const Buffer& buffer) { return buffer.SameAs(accumulator); });
  // What writes anything may also assign to a scalar of the term.
  const auto disturbs = [&](const Effects& effects) {
    return effects.writes_anything || std::ranges::any_of(inputs, [&](const Buffer& input) {
             return effects.MayWrite(input);
           });
  };
  std::size_t top = block.level();
  bool is_alone = true;
  for (std::size_t level = block.level(); level-- > 0;) {
    const Stmt& stmt = block.path[level];
    if (const auto* list = stmt.As<Block>()) {
      if (list->stmts.size() == 1) continue;
      is_alone = false;
      if ((disturbs(block.owner->effects()) && disturbs(EffectsOf(stmt))) ||
          std::any_of(list->stmts.begin(), list->stmts.end(),
                      [](const Stmt& s) { return IsDeclaration(s.kind()); })) {
        break;
      }
      continue;
    }
    const auto* loop = stmt.As<For>();
    const auto* branch = stmt.As<IfThenElse>();
    if (loop != nullptr ? !is_alone && leaves(loop->var)
                        : branch == nullptr || !IsNothing(branch->else_case))
      break;
    top = level;
  }
  return top;
}

/// The blocks of an rfactor, which share the axes of the reduction's own.
class Factored {
 public:
  Factored(const Stmt& block, const For& loop, const Expr& position, const Expr& extent)
      : block_(block), index_(position) {
    const auto* realize = block.As<ScheduleBlockRealize>();
    if (realize == nullptr) return;
    axes_ = realize->block->axes.ToVector();
    values_ = realize->values.ToVector();
    factored_ = std::find_if(values_.begin(), values_.end(),
                             [&](const Expr& value) { return value.SameAs(position); }) -
                values_.begin();
    if (factored_ == values_.size()) {
      std::string name = "v" + std::string(Stem(loop.var));
      const std::vector<Node> used = FreeNames(realize->block->body);
      const auto has_name = [&](const Node& other) { return NameOf(other).view() == name; };
      while (std::any_of(used.begin(), used.end(), has_name) ||
             std::any_of(axes_.begin(), axes_.end(),
                         [&](const Axis& axis) { return has_name(axis.var); })) {
        name += "_rf";
      }
      axes_.push_back({Var(name, loop.var.type())});
      if (axes_[0].kind != AxisKind::kUnstated)
        axes_.back() = {axes_.back().var, AxisKind::kReduce, {ValueFor(loop.var, 0), extent}};
      values_.push_back(position);
    }
    index_ = axes_[factored_].var;
  }

  /// The index into the new dimension.
  const Expr& index() const { return index_; }

  /// A block for `store`, with the axes that it uses.
  Stmt Wrap(const Name& name, const Stmt& store, AxisKind factored_kind) const {
    if (block_.Is<Store>()) return store;
    const Store& fields = *store.As<Store>();
    const auto uses = [&](const Var& var) {
      return std::any_of(fields.indices.begin(), fields.indices.end(),
                         [&](const Expr& index) { return Mentions(index, var); }) ||
             Mentions(fields.value, var);
    };
    std::vector<Axis> axes;
    std::vector<Expr> values;
    axes.reserve(axes_.size());
    values.reserve(axes_.size());
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      if (!uses(axes_[i].var)) continue;
      axes.push_back(axes_[i]);
      values.push_back(values_[i]);
      if (i == factored_ && axes_[i].kind != AxisKind::kUnstated) axes.back().kind = factored_kind;
    }
    return BlockLike(block_, name, std::move(axes), std::move(values), store);
  }

 private:
  Stmt block_;
  Expr index_;
  std::vector<Axis> axes_;
  std::vector<Expr> values_;
  std::size_t factored_ = 0;
};

const Access& RequireReduction(const Step& step, const Site& block, const AccessList& accesses) {
  const Access& write = OnlyWrite(step, block, accesses);
  if (!write.update.defined())
    step.Refuse(fmt::format("{} is no reduction, such as X[i] = X[i] + y", Show(write.node)));
  return write;
}

/// The final reduction of an rfactor runs all over `spatial`, even where there was no term to add.
/// Its elements must exist there, and have a value.
void RequireAccumulators(const Step& step, const Access& write, const Domain& spatial,
                         std::size_t depth, const AccessList& accesses) {
  const Simplifier& known = step.program.known();
  Access read = write;
  read.domain = std::make_shared<Domain>(spatial);
  if (IsWrittenBefore(read, accesses, 0, known)) return;
  // An element that gets a term has a value, but only until another statement writes the buffer.
  for (const Access& other : accesses) {
    if (other.is_write && &other != &write && other.MayTouch(write.buffer))
      depth = std::max(depth, CommonDepth(other, write));
  }
  std::vector<Region> safe = {RegionOf(write, depth)};
  if (step.program.IsInitialized(write.buffer)) {
    if (!write.buffer->shape) return;
    safe.push_back(WholeOf(step, write.buffer));
  }
  if (!Covers(safe, RegionOf(read, depth), known)) {
    step.Refuse(fmt::format("an element of {} may have no term, and then no value to start from",
                            write.buffer->name.view()));
  }
}

/// The accesses do not show which loops a vector index depends on, nor an axis that reads memory.
/// Such an axis may also bring the accumulator into the term.
void RequirePlainAxes(const Step& step, const Site& block, const Store& store) {
  for (const Expr& index : store.indices) {
    if (index.type().lanes() > 1) step.Refuse(fmt::format("the index {} is a vector", Show(index)));
  }
  const auto* realize = block.stmt().As<ScheduleBlockRealize>();
  for (std::size_t i = 0; realize != nullptr && i < realize->values.size(); ++i) {
    const Expr& value = realize->values[i];
    if (IsPure(value)) continue;
    const auto uses = [&](const Expr& index) {
      return Mentions(index, realize->block->axes[i].var);
    };
    if (std::ranges::any_of(store.indices, uses) || EffectsOf(value).MayTouch(store.tensor->buffer))
      step.Refuse(fmt::format("an axis is bound to {}", Show(value)));
  }
}

AccessList WithEarlierWriters(const Program& program, const Site& block) {
  const BufferList written = block.effects().writes;
  return program.AccessesIn([&](std::size_t index, const Nest& nest) {
    return index == block.nest ||
           (index < block.nest && !written.empty() && nest.Touches(written[0]));
  });
}

}  // namespace

BlockRef Rfactor(Step& step, const Site& block, std::size_t depth, int axis) {
  Program& program = step.program;
  const AccessList accesses = WithEarlierWriters(program, block);
  const Access& write = RequireReduction(step, block, accesses);
  const Store& store = *write.update;
  const auto* body = BlockBody(block.stmt()).As<Block>();
  if (body != nullptr && (body->stmts.size() != 1 || !body->stmts[0].Is<Store>()))
    step.Refuse("the block is not one plain store");
  RequirePlainAxes(step, block, store);
  RequireReassociable(step, write);
  const For& loop = block.loop(depth);
  RequireWideCounter(step, loop.var, loop.begin);
  const auto is_spatial = [&](const Var& var) {
    return std::any_of(write.element->begin(), write.element->end(),
                       [&](const Expr& index) { return Mentions(index, var); });
  };
  if (is_spatial(loop.var))
    step.Refuse(fmt::format(
        "its iterations write different elements of {}, so it is no loop of the reduction",
        write.buffer->name.view()));
  if (axis < 0 || static_cast<std::size_t>(axis) > store.indices.size())
    step.Refuse(fmt::format("the axis must be from 0 to {}", store.indices.size()));
  if (store.tensor->shape && store.tensor->shape->size() != store.indices.size())
    step.Refuse("the store has a flattened index");
  const auto leaves = [&](const Var& var) { return !var.SameAs(loop.var) && !is_spatial(var); };
  const std::size_t top = OutermostLevel(block, write.buffer, leaves);
  if (top > block.loops[depth])
    step.Refuse(
        "another statement in the loop computes the reduction's terms, or shares an inner loop "
        "with it");
  const Band band = TakeBand(step, block, top);

  // The partial results: the spatial loops and the factored one, the init, and the other loops.
  std::vector<For> outer;
  std::vector<For> inner;
  outer.reserve(band.loops.size());
  inner.reserve(band.loops.size());
  for (const For& each : band.loops) {
    if (!each.var.SameAs(loop.var)) (leaves(each.var) ? inner : outer).push_back(each);
  }
  const auto uses_any = [](const Expr& expr, const std::vector<For>& loops) {
    return std::any_of(loops.begin(), loops.end(),
                       [&](const For& each) { return Mentions(expr, each.var); });
  };
  std::vector<Expr> guards[2];
  for (const Expr& guard : band.guards)
    guards[uses_any(guard, inner) || (!IsPure(guard) && !guards[1].empty()) ? 1 : 0].push_back(
        guard);
  Domain spatial{
      {write.loops().begin(), write.loops().end() - static_cast<std::ptrdiff_t>(band.loops.size())},
      guards[0]};
  const std::size_t around = spatial.loops.size();
  for (const For& each : outer) {
    for (const Expr& bound : {each.begin, each.end}) {
      if (uses_any(bound, inner) || Mentions(bound, loop.var))
        step.Refuse(
            fmt::format("the bounds of loop {} depend on a loop of the reduction", Stem(each.var)));
    }
    spatial.loops.push_back(RangeOf(each));
  }
  spatial.loops.push_back(RangeOf(loop));
  if (!IsInjective(spatial, *write.element, around, around + outer.size(), program.known())) {
    step.Refuse(fmt::format("different iterations of its other loops write one element of {}",
                            write.buffer->name.view()));
  }
  const Simplifier& known = program.known();
  const auto runs = [&](const For& each) {
    return known.ProveNonNegative(known.Linearize(each.end) - known.Linearize(each.begin) - 1);
  };
  if (!guards[1].empty() || !std::all_of(inner.begin(), inner.end(), runs)) {
    // The final reduction keeps its loops in their order.
    spatial.loops.resize(around);
    for (const For& each : band.loops) {
      if (!leaves(each.var)) spatial.loops.push_back(RangeOf(each));
    }
    RequireAccumulators(step, write, spatial, around, accesses);
  }
  const Expr extent = ValueFor(
      loop.var, known.Extreme(Kind::kMax, known.Linearize(loop.end) - known.Linearize(loop.begin),
                              0, loop.var.type()));
  if (!IsPure(extent) || write.domain->Varies(extent, 0) || uses_any(loop.begin, band.loops))
    step.Refuse("its bounds are not the same throughout the function");
  Shape shape;
  if (store.tensor->shape) {
    std::vector<Expr> extents = store.tensor->shape->ToVector();
    extents.insert(extents.begin() + axis, extent);
    for (const Expr& each : extents) step.RequireOuterNames(each, block);
    RequireSafeExtent(step, extent);
    shape = std::move(extents);
  }
  outer.insert(outer.begin() + std::min<std::ptrdiff_t>(axis, std::ssize(outer)), loop);

  const Update update = *MatchUpdate(store);
  const Expr identity =
      detail::EmptyReduction(update.op, TypeOfPartials(step, write, accesses)).ToLiteral();
  const std::string name = program.FreshName("rf_" + store.tensor->name.str());
  const Tensor partials(Buffer(Make(BufferNode{name, store.tensor->type, shape})));
  program.Declare(partials);
  Tensor start = partials;
  if (!block.stmt().Is<Store>()) {
    start = Make(TensorNode{program.FreshName(name + "__reduce_init"), partials->type, shape,
                            partials->buffer});
    program.Declare(start);
  }
  const Factored blocks(block.stmt(), loop,
                        ValueFor(loop.var, Linear::Atom(loop.var) - known.Linearize(loop.begin)),
                        extent);
  std::vector<Expr> indices = store.indices.ToVector();
  indices.insert(indices.begin() + axis, blocks.index());
  const Expr partial = Make(Load{partials, indices});
  const Stmt gather = blocks.Wrap(
      name,
      Make(Store{
          partials, indices,
          MakeBinary(update.op == Kind::kSub ? Kind::kAdd : update.op, partial, update.term)}),
      AxisKind::kSpatial);
  const Stmt init =
      blocks.Wrap(start->name, Make(Store{start, indices, identity}), AxisKind::kSpatial);
  Substitution renewed;
  renewed.reserve(band.loops.size());
  for (const For& each : band.loops) {
    const std::string stem =
        std::string(each.var.SameAs(loop.var) ? "rf_" : "").append(Stem(each.var));
    renewed.emplace_back(each.var, step.NewLoopVar(stem, each.var.type()));
  }
  const Stmt first = Replaced(
      Assemble(outer, guards[0], Sequence({init, Assemble(inner, guards[1], gather)})), renewed);

  // The final reduction stays in place, less the loops and guards that the partial results took.
  Stmt second = blocks.Wrap(
      BlockName(block.stmt()),
      Make(Store{store.tensor, store.indices, MakeBinary(update.op, update.accumulator, partial)}),
      AxisKind::kReduce);
  for (std::size_t level = block.level(); level-- > top;) {
    const Stmt& stmt = block.path[level];
    if (const auto* each = stmt.As<For>(); each != nullptr && leaves(each->var)) continue;
    if (const auto* branch = stmt.As<IfThenElse>()) {
      std::vector<Expr> kept;
      AppendConjuncts(branch->condition, kept);
      std::erase_if(kept, [&](const Expr& guard) {
        return std::any_of(guards[1].begin(), guards[1].end(),
                           [&](const Expr& taken) { return SameExpr(guard, taken); });
      });
      second = Guarded(kept, second);
      continue;
    }
    second = WithChild(stmt, block.path[level + 1], std::move(second));
  }
  program.Replace(block, top, Sequence({first, second}));
  return block.stmt().Is<Store>() ? name + ":1" : name;
}

BlockRef DecomposeReduction(Step& step, const Site& block, std::size_t depth) {
  Program& program = step.program;
  const AccessList accesses = program.AccessesIn(block.nest);
  const Access* init = FindInit(RequireReduction(step, block, accesses), accesses);
  if (init == nullptr || !IsUnder(*init, block, depth))
    step.Refuse("the reduction has no init inside the loop");
  const Site site = program.Locate(init->owner, block.nest);
  const Band band = TakeBand(step, site, site.loops[depth]);
  for (const Access& own : accesses) {
    for (const Access& other : accesses) {
      if (own.owner.SameAs(init->owner) && !other.owner.SameAs(init->owner) &&
          IsUnder(other, block, depth))
        step.RequireNotBefore(other, own, depth);
    }
  }
  const Stmt hoisted =
      step.WithNewLoops(Assemble(band.loops, band.guards, site.stmt()), site.owner->leaves());
  program.Replace(site, Nothing());
  const Site loop = program.Locate(block.loop(depth).var, block.nest);
  program.Replace(loop, Sequence({hoisted, loop.stmt()}));
  return program.NameOf(program.BlocksIn(loop.nest, hoisted).front());
}

}  // namespace cinn_ir::scheduling
