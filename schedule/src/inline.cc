// Primitives that do away with a temporary buffer.
#include <fmt/core.h>

#include <algorithm>

#include "edit.h"
#include "faults.h"
#include "names.h"
#include "primitives.h"
#include "stage.h"

namespace cinn_ir::scheduling {
namespace {

/// The loops around the block, and its axes as loops of one iteration.
std::vector<LoopRange> RangesAt(const Domain& domain, const std::vector<Var>& axes,
                                std::span<const Expr> values) {
  std::vector<LoopRange> loops = domain.loops;
  for (std::size_t i = 0; i < axes.size(); ++i)
    loops.push_back({axes[i], values[i], Make(Add{values[i], 1})});
  return loops;
}

std::vector<LoopRange> RangesAt(const Stage& stage) {
  const Region instances = stage.Instances();
  return RangesAt(instances.domain, stage.axes(), instances.coordinates);
}

std::vector<LoopRange> RangesAt(const Access& write) {
  const auto* realize = write.owner.As<ScheduleBlockRealize>();
  if (realize == nullptr) return write.loops();
  std::vector<Var> axes;
  for (const Axis& axis : realize->block->axes) axes.push_back(axis.var);
  return RangesAt(*write.domain, axes, realize->values.ToVector());
}

/// A value that is no integer can still reach an index, through a comparison or a cast.
bool HasIntegerSteps(const Expr& value) {
  if (IsLeaf(value.kind()) || value.Is<Load>()) return false;
  const BinaryOp* op = AsBinary(value);
  return op == nullptr || value.header()->heavy() || value.type().is_integer() ||
         HasIntegerSteps(op->a) || HasIntegerSteps(op->b);
}

bool IsLoadOf(const Node& node, const Tensor& tensor) {
  const auto* load = node.As<Load>();
  return load != nullptr && load->tensor.SameAs(tensor);
}

/// The store that `body` comes to, with its Lets replaced by their values.
Ref<Store> StoreIn(const Step& step, const Stage& stage, const Stmt& body, bool may_be_guarded) {
  if (body.Is<Store>()) return Downcast<Ref<Store>>(body);
  const auto* branch = body.As<IfThenElse>();
  if (branch != nullptr && may_be_guarded && IsNothing(branch->else_case))
    return StoreIn(step, stage, branch->then_case, true);
  const auto* block = body.As<Block>();
  if (block == nullptr || block->stmts.empty()) step.Refuse("the block is not one plain store");
  Stmt store = StoreIn(step, stage, block->stmts.back(), may_be_guarded);
  for (std::size_t i = block->stmts.size() - 1; i-- > 0;) {
    const auto* let = block->stmts[i].As<Let>();
    if (let == nullptr || !let->value.defined()) step.Refuse("the block is not one plain store");
    RequireStaysData(step, let->value, RangesAt(stage), store,
                     [&](const Node& node) { return node.SameAs(let->var); });
    store = Replaced(store, {{let->var, Converted(let->value, let->var.type())}});
  }
  return Downcast<Ref<Store>>(store);
}

/// `write` is the only one to a buffer that the caller cannot see, and is no reduction. Every other
/// access to the buffer is a load with the same indexing, after it. Returns those loads.
std::vector<const Access*> RequireDisposable(const Step& step, const Access& write,
                                             const AccessList& accesses) {
  const std::string_view name = write.buffer->name.view();
  if (step.program.IsVisible(write.buffer))
    step.Refuse(fmt::format("{} is an output, so its stores must stay", name));
  if (write.update.defined()) step.Refuse(fmt::format("{} is a reduction", name));
  const Store& store = *write.node.As<Store>();
  std::vector<const Access*> reads;
  for (const Access& access : accesses) {
    if (&access == &write || !access.MayTouch(write.buffer)) continue;
    if (access.is_write) step.Refuse(fmt::format("{} also writes {}", Show(access.node), name));
    const auto* load = access.node.As<Load>();
    if (load == nullptr || !load->tensor.SameAs(store.tensor) ||
        load->indices.size() != store.indices.size() ||
        load->indices.size() != write.element->size() ||
        Downcast<Expr>(access.node).type().lanes() != store.tensor->type.lanes()) {
      step.Refuse(
          fmt::format("{} reads {} in another way than it is written", Show(access.node), name));
    }
    if (access.order < write.order)
      step.Refuse(fmt::format("{} comes before the store", Show(access.node)));
    reads.push_back(&access);
  }
  // In a dump, such a buffer may be a view of an output.
  if (reads.empty()) step.Refuse(fmt::format("nothing reads {}", name));
  return reads;
}

/// The accesses of every nest that shares a buffer with the block.
AccessList AccessesAround(const Program& program, const Site& block) {
  const Effects own = block.effects();
  return program.AccessesIn([&](std::size_t index, const Nest& nest) {
    return index == block.nest || nest.TouchesAny(own.reads) || nest.TouchesAny(own.writes);
  });
}

std::vector<Linear> Sums(const List<Expr>& indices) {
  std::vector<Linear> sums;
  sums.reserve(indices.size());
  const Simplifier nothing_known;
  for (const Expr& index : indices) sums.push_back(nothing_known.Linearize(index));
  return sums;
}

bool HasOnlyLeafIndices(const Node& value) {
  const auto is_leaf = [](const Expr& index) { return IsLeaf(index.kind()); };
  return IsExpr(value.kind()) && !AnyNode(Downcast<Expr>(value), [&](const Node& node) {
           const auto* load = node.As<Load>();
           return load != nullptr &&
                  !std::all_of(load->indices.begin(), load->indices.end(), is_leaf);
         });
}

/// Only the indices that an axis was replaced in can have become untidy.
Node WithAxes(const Node& node, const Stage& stage, const std::vector<Linear>& values) {
  Substitution substitution;
  substitution.reserve(values.size());
  bool is_renaming = true;
  for (std::size_t i = 0; i < values.size(); ++i) {
    substitution.emplace_back(stage.axes()[i], ValueFor(stage.axes()[i], values[i]));
    is_renaming &= substitution.back().second.Is<VarNode>();
  }
  Node result = Replaced(node, substitution);
  return is_renaming || HasOnlyLeafIndices(node) ? std::move(result) : TidyIndices(result, {});
}

/// `node` with no names but those that it takes from outside the stage.
Node WithoutAxes(const Node& node, const Stage& stage) {
  Substitution zeros;
  zeros.reserve(stage.axes().size());
  for (const Var& axis : stage.axes()) zeros.emplace_back(axis, ValueFor(axis, 0));
  return Replaced(node, zeros);
}

/// What `value` takes from outside the stage means the same at each of `reads`.
void RequireSameNamesAt(const Step& step, const Stage& stage, const Expr& value,
                        const std::vector<const Access*>& reads) {
  const Program& program = step.program;
  const auto may_be_hidden = [&](const Node& node) {
    const auto is_it = [&](const Var& axis) { return axis.SameAs(node); };
    return node.Is<VarNode>() ? std::ranges::none_of(stage.axes(), is_it)
                              : node.header()->Has(detail::Header::kOpen);
  };
  if (!program.has_declarations() && !AnyNode(value, may_be_hidden)) return;
  const Expr outer_names = Downcast<Expr>(WithoutAxes(value, stage));
  for (const Access* read : reads) {
    const bool is_block = read->owner.Is<Store>() || read->owner.Is<ScheduleBlockRealize>();
    const Site reader = is_block ? program.Locate(read->owner, Program::NestOf(*read)) : Site();
    if (is_block && read->loops().size() <= reader.loops.size()) {
      step.RequireSameNames(outer_names, stage.site(), reader);
    } else if (program.has_declarations() ||
               AnyNode(outer_names, [](const Node& node) { return node.Is<VarNode>(); })) {
      step.Refuse(Show(read->node) + " stands where the block's names may mean something else");
    }
  }
}

/// The accesses show one pass through a PolyFor, and so not that a write may precede a read there.
void RequireSteadyInputs(const Step& step, const Stmt& readers, const Stage& stage) {
  AnyStmt(readers, [&](const Stmt& stmt) {
    if (!stmt.Is<PolyFor>()) return false;
    const Effects effects = EffectsOf(stmt);
    if (!effects.MayRead(stage.write().buffer)) return false;
    for (const Access* input : stage.accesses()) {
      if (!input->is_write && effects.MayWrite(input->buffer)) {
        step.Refuse(fmt::format("{} may change while a poly_for that reads {} runs",
                                Show(input->node), stage.write().buffer->name.view()));
      }
    }
    return false;
  });
}

/// `consumer` with the value of `produced` for each load of its tensor.
Node WithStoredValue(const Step& step, const Node& consumer, const Store& produced) {
  const Expr value = Converted(produced.value, produced.tensor->type);
  const auto with = [&](const Expr& replacement) {
    return RewriteAccesses(consumer, [&](const Node& node) -> Node {
      return IsLoadOf(node, produced.tensor) ? Node(replacement) : Node();
    });
  };
  const auto is_reduce = [](const Node& node) { return node.Is<Reduce>(); };
  const Store& store = *consumer.As<Store>();
  const auto has_reduce = [&](const Expr& expr) { return AnyNode(expr, is_reduce); };
  if (!has_reduce(store.value) && std::ranges::none_of(store.indices, has_reduce))
    return with(value);
  // A substitution renames an axis that would capture a name in the value.
  const Var place = step.NewLoopVar("v", value.type());
  return Replaced(with(place), {{place, value}});
}

void Discard(Program& program, const Tensor& tensor) {
  const Buffer& buffer = tensor->buffer;
  // A view that is declared further in still names the buffer.
  for (std::size_t i = 0; program.has_declarations() && i < program.size(); ++i) {
    const std::vector<Node> names = FreeNames(program.nest(i).stmt());
    if (std::any_of(names.begin(), names.end(),
                    [&](const Node& name) { return name.SameAs(buffer); }))
      return;
  }
  if (program.IsTemporary(buffer))
    program.Undeclare(tensor.is_own_view() ? tensor : Tensor(buffer));
}

}  // namespace

void ComputeInline(Step& step, const Site& block) {
  Program& program = step.program;
  const AccessList accesses = AccessesAround(program, block);
  const std::vector<const Access*> reads =
      RequireDisposable(step, OnlyWrite(step, block, accesses), accesses);
  const Stage stage(step, block, 0, accesses);
  // A guard can go: what it skips is never read.
  const Ref<Store> store = StoreIn(step, stage, stage.body(), true);
  for (const Access& other : accesses) {
    if (!other.is_write || stage.Owns(other) ||
        (other.order > reads.back()->order && CommonDepth(other, *reads.back()) == 0))
      continue;
    for (const Access* input : stage.accesses()) step.RequireNotBefore(*input, other, 0);
  }
  const Expr value = Converted(store->value, store->tensor->type);
  RequireSameNamesAt(step, stage, value, reads);
  PoolVector<std::size_t> nests;
  for (const Access* read : reads) {
    if (nests.empty() || nests.back() != Program::NestOf(*read))
      nests.push_back(Program::NestOf(*read));
  }
  const auto expand = [&](const Node& node) -> Node {
    const auto* load = node.As<Load>();
    if (load == nullptr || !load->tensor.SameAs(store->tensor)) return {};
    return WithAxes(value, stage, stage.AxesFor(Sums(load->indices)));
  };
  for (const std::size_t nest : nests) {
    const Stmt readers = program.nest(nest).stmt();
    if (program.nest(nest).contents().is_intricate) RequireSteadyInputs(step, readers, stage);
    if (HasIntegerSteps(value)) {
      RequireStaysData(step, value, RangesAt(stage), readers,
                       [&](const Node& node) { return IsLoadOf(node, store->tensor); });
    }
    program.ReplaceNest(nest, Downcast<Stmt>(RewriteAccesses(readers, expand)));
  }
  program.Replace(program.Locate(block.stmt(), block.nest), Nothing());
  Discard(program, store->tensor);
}

void ReverseComputeInline(Step& step, const Site& block) {
  Program& program = step.program;
  const AccessList accesses = AccessesAround(program, block);
  const Stage stage(step, block, 0, accesses);
  if (stage.is_reduction()) step.Refuse("the block is a reduction");
  const auto last_write =
      std::find_if(accesses.rbegin(), accesses.rend(), [&](const Access& write) {
        return write.is_write && write.order < stage.accesses()[0]->order &&
               std::any_of(
                   stage.accesses().begin(), stage.accesses().end() - 1,
                   [&](const Access* read) { return read->buffer.SameAs(write.buffer); });
      });
  if (last_write == accesses.rend()) step.Refuse("no block writes what it reads");
  const Site producer = program.Locate(last_write->owner, Program::NestOf(*last_write));
  const Access& write = OnlyWrite(step, producer, accesses);
  const std::vector<const Access*> reads = RequireDisposable(step, write, accesses);
  for (const Access* read : reads) {
    if (!stage.Owns(*read))
      step.Refuse(fmt::format("{} in another block also reads {}", Show(read->node),
                              write.buffer->name.view()));
    if (!SameExpr(Downcast<Expr>(read->node), Downcast<Expr>(reads[0]->node))) {
      step.Refuse(fmt::format("it reads both {} and {}", Show(reads[0]->node), Show(read->node)));
    }
    if (!std::ranges::equal(*read->element, *reads[0]->element, SameExpr))
      step.Refuse(fmt::format("{} is not the same element each time", Show(read->node)));
  }

  // Each element of the producer must give one value of the axes.
  const Store& produced = *write.node.As<Store>();
  const std::size_t ordinal =
      std::find(stage.accesses().begin(), stage.accesses().end(), reads[0]) -
      stage.accesses().begin();
  const std::vector<Extent> box = stage.Box();
  const std::vector<Linear> indices = Sums(produced.indices);
  std::vector<std::optional<Linear>> found(box.size());
  Simplifier known = program.known();
  write.domain->Enter(known, write.loops().size());
  std::vector<Expr> guards = stage.OuterGuards();
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const Expr& index = (*stage.local()[ordinal].element)[i];
    const std::optional<AxisIndex> match = stage.Match(stage.local()[ordinal], index);
    if (!match || (match->axis && found[*match->axis]) || !IsPure(produced.indices[i])) {
      step.Refuse(
          fmt::format("the index {} is not one axis of its own, plus a constant", Show(index)));
    }
    const auto value_of = [&](const Linear& element) {
      return match->axis ? match->Invert(element) : element;
    };
    const Extent range = match->axis ? box[*match->axis] : Extent{match->offset, match->offset};
    if (match->axis) found[*match->axis] = value_of(indices[i]);
    const Linear resolved = value_of(known.Linearize((*write.element)[i]));
    if (known.ProveNonNegative(resolved - range.min) &&
        known.ProveNonNegative(range.max - resolved))
      continue;
    Simplifier nothing_known;
    Confine(value_of(indices[i]), range, produced.indices[i].type(), nothing_known, guards);
  }
  std::vector<Linear> values;
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    if (!found[axis] && (box[axis].max - box[axis].min).AsConstant() != 0)
      step.Refuse("it uses each element of its producer several times");
    values.push_back(found[axis].value_or(box[axis].min));
  }
  if (!Covers({RegionOf(write, 0)}, {*stage.write().domain, 0, *reads[0]->element},
              program.known())) {
    step.Refuse("its producer does not run for every element that it computes");
  }
  // What the block never saw of its producer's values must not reach its result.
  if (const std::size_t common = CommonDepth(write, *reads[0]); common > 0) {
    const std::vector<Region> seen(1, Region{*stage.write().domain, common, *reads[0]->element});
    if (!Covers(seen, RegionOf(write, common), program.known()))
      step.RequireNotBefore(*reads[0], write, 0);
  }
  for (const Access& other : accesses) {
    if (stage.Owns(other) || other.buffer.SameAs(write.buffer) ||
        (other.order < stage.write().order && Program::NestOf(other) < producer.nest))
      continue;
    for (const Access* own : stage.accesses()) {
      // What the producer's nest makes for the block is checked once the block is there.
      if (Program::NestOf(other) != producer.nest || own->is_write)
        step.RequireNotBefore(other, *own, 0);
      if (Program::NestOf(other) == block.nest && block.nest == producer.nest)
        step.RequireNotBefore(*own, other, 0);
    }
  }

  const Ref<Store> consumer = StoreIn(step, stage, stage.body(), false);
  step.RequireSameNames(WithoutAxes(consumer, stage), block, producer);
  for (const Expr& guard : stage.OuterGuards()) step.RequireSameNames(guard, block, producer);
  if (HasIntegerSteps(produced.value)) {
    RequireStaysData(step, produced.value, RangesAt(write), consumer,
                     [&](const Node& node) { return IsLoadOf(node, produced.tensor); });
  }
  const Node merged = WithStoredValue(step, WithAxes(consumer, stage, values), produced);
  const Stmt folded = RewriteBlocks(producer.stmt(), [&](const Node& node) -> Node {
    return node.SameAs(write.node) ? Guarded(guards, Downcast<Stmt>(merged)) : Node();
  });
  program.Replace(producer, folded);
  program.Replace(program.Locate(block.stmt(), block.nest), Nothing());
  const std::size_t nest =
      program.Locate(producer.stmt().Is<Store>() ? merged : Node(folded), producer.nest).nest;
  const AccessList after = program.AccessesIn(nest);
  for (const Access& own : after) {
    const bool is_new =
        Contains(folded, own.statement) &&
        std::any_of(stage.accesses().begin(), stage.accesses().end(),
                    [&](const Access* old) { return old->buffer.SameAs(own.buffer); });
    for (const Access& other : after) {
      if (is_new && !own.is_write && other.is_write) step.RequireNotBefore(own, other, 0);
    }
  }
  Discard(program, produced.tensor);
}

}  // namespace cinn_ir::scheduling
