#include "stage.h"

#include <fmt/core.h>

#include <algorithm>

#include "edit.h"
#include "faults.h"
#include "names.h"

namespace cinn_ir::scheduling {

const Access& OnlyWrite(const Step& step, const Site& site, const AccessList& accesses) {
  const Access* write = nullptr;
  for (const Access& access : accesses) {
    if (!access.owner.SameAs(site.stmt())) continue;
    if (!access.node.Is<Load>() && !access.node.Is<Store>())
      step.Refuse(Show(access.node) + " has effects that are unknown");
    if (access.is_write && write != nullptr) step.Refuse("the block has more than one store");
    if (access.is_write) write = &access;
  }
  if (write == nullptr) step.Refuse("the block has no store of its own");
  if (!write->element)
    step.Refuse("it is unknown which element of its buffer " + Show(write->node) + " writes");
  return *write;
}

Stage::Stage(const Step& step, Site site, std::size_t depth, const AccessList& accesses)
    : step_(step), site_(std::move(site)), depth_(depth), body_(BlockBody(site_.stmt())) {
  const Access& store = OnlyWrite(step, site_, accesses);
  accesses_.reserve(4);
  for (const Access& access : accesses) {
    if (!Owns(access)) continue;
    if (&access != &store && access.MayTouch(store.buffer) && !access.update.defined()) {
      step.Refuse(fmt::format("block {} reads {}, which it also writes, and is no reduction",
                              step_.program.NameOf(site_), Show(access.node)));
    }
    accesses_.push_back(&access);
  }
  if (accesses_.back() != &store || store.loops().size() != site_.loops.size())
    step.Refuse("the block holds more than a store");
  domain_ = *store.domain;
  const auto* realize = site_.stmt().As<ScheduleBlockRealize>();
  if (realize != nullptr) {
    axes_.reserve(realize->values.size());
    for (const Axis& axis : realize->block->axes) axes_.push_back(axis.var);
    values_ = realize->values.ToVector();
  }
  for (const Expr& value : values_) {
    const bool is_plain = IsPure(value) && (IsIndexLike(value) || value.Is<VarNode>());
    if (!is_plain) step.Refuse(fmt::format("an axis is bound to {}", Show(value)));
  }
  // A Let or an outer block's axis would pass for a constant.
  step.RequireMovableNames(site_);
  if (realize == nullptr || site_.owner->leaves().Find(realize->block) == nullptr) {
    AbstractLoops();
  } else if (const Store& own = *store.node.As<Store>();
             AreElementAsTheyStand(own.tensor, own.indices)) {
    MatchIndices(own.indices);
    return;
  }
  if (local().size() != accesses_.size() || !local().back().element)
    step.Refuse("its indices are too intricate");
  // The guards inside the block move with it.
  domain_.guards.resize(domain_.guards.size() -
                        std::min(domain_.guards.size(), local().back().domain->guards.size()));
  MatchIndices(*local().back().element);
}

const std::vector<Access>& Stage::local() const {
  if (local_.empty()) local_ = CollectAccesses(body_).memory;
  return local_;
}

void Stage::MatchIndices(std::span<const Expr> element) {
  indices_.reserve(element.size());
  for (const Expr& index : element) {
    const std::optional<AxisIndex> match = Match(index);
    if (!match || (match->axis && IsSpatial(*match->axis))) {
      step_.Refuse(fmt::format(
          "the index {} of its store is not one axis of its own, plus a constant", Show(index)));
    }
    indices_.push_back(*match);
  }
}

/// Gives an axis to each loop that the body uses directly. A bare store's index becomes one axis.
void Stage::AbstractLoops() {
  const auto add_axis = [&](const Expr& value) {
    const std::string_view name = IsLoopVar(value) ? Stem(Downcast<Var>(value)) : "v";
    axes_.push_back(step_.NewLoopVar(name, value.type()));
    values_.push_back(value);
    return axes_.back();
  };
  if (const auto* store = site_.stmt().As<Store>()) {
    const Simplifier plain;
    const auto abstract = [&](const Expr& index) {
      if (!domain_.Varies(index, depth_) || !IsPure(index)) return;
      const auto hides = [&](const Axis& own) { return Mentions(index, own.var); };
      if (AnyNode(store->value, [&](const Node& node) {
            return node.Is<Reduce>() && std::ranges::any_of(node.As<Reduce>()->axes, hides);
          })) {
        step_.Refuse(fmt::format("a Reduce hides a name of the index {}", Show(index)));
      }
      const Var axis = add_axis(index);
      const Linear sum = plain.Linearize(index);
      const auto unit =
          std::find_if(sum.terms.rbegin(), sum.terms.rend(), [&](const Linear::Term& term) {
            return std::abs(term.factor) == 1 && term.atom.Is<VarNode>() &&
                   domain_.Varies(term.atom, depth_);
          });
      body_ = RewriteBlocks(body_, [&](const Node& node) {
        return IsExpr(node.kind()) && SameExpr(Downcast<Expr>(node), index) ? Node(axis) : Node();
      });
      if (unit == sum.terms.rend()) return;
      const Var var = Downcast<Ref<VarNode>>(unit->atom);
      const Linear solved = Linear::Atom(var).Add(Linear::Atom(axis) - sum, unit->factor);
      body_ = Downcast<Stmt>(TidyIndices(Replaced(body_, {{var, ValueFor(var, solved)}}), plain));
    };
    std::ranges::for_each(store->indices, abstract);
    // The parts of a reduction's split loop run over a box only as the sum that guards its tail.
    const auto is_left = [&](const Linear::Term& term) {
      return IsLoopVar(term.atom) && domain_.Varies(term.atom, depth_) &&
             Mentions(body_.As<Store>()->value, Downcast<Var>(term.atom));
    };
    std::vector<std::pair<Linear, Expr>> sums;
    for (const Expr& guard : domain_.guards) {
      if (is_reduction() && guard.Is<LT>() && IsIndexLike(AsBinary(guard)->a))
        sums.emplace_back(plain.Linearize(AsBinary(guard)->a), AsBinary(guard)->a);
    }
    // The guard of a second split's tail is a part of the first one's sum.
    std::ranges::stable_sort(sums, std::greater(),
                             [](const auto& each) { return each.first.terms.size(); });
    for (const auto& [sum, expr] : sums) {
      if (sum.terms.size() > 1 && std::ranges::all_of(sum.terms, is_left)) abstract(expr);
    }
  }
  Substitution used;
  body_ = RewriteBlocks(body_, [&](const Node& node) -> Node {
    if (!IsLoopVar(node) || !domain_.Varies(Downcast<Expr>(node), depth_)) return {};
    for (const auto& [var, axis] : used) {
      if (var.SameAs(node)) return axis;
    }
    return used.emplace_back(Downcast<Var>(node), add_axis(Downcast<Expr>(node))).second;
  });
}

bool Stage::IsSpatial(std::size_t axis) const {
  return std::any_of(indices_.begin(), indices_.end(),
                     [&](const AxisIndex& index) { return index.axis == axis; });
}

std::optional<AxisIndex> Stage::Match(const Expr& index) const {
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    if (axes_[i].SameAs(index)) return AxisIndex{i};
  }
  AxisIndex match{std::nullopt, 1, Simplifier().Linearize(index)};
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    const std::int64_t factor = match.offset.FactorOf(axes_[i]);
    if (match.axis || std::abs(factor) != 1) continue;
    match.axis = i;
    match.sign = factor;
    match.offset.AddTerm(axes_[i], -factor);
  }
  for (const Linear::Term& term : match.offset.terms) {
    if (!IsPure(term.atom) || std::any_of(axes_.begin(), axes_.end(), [&](const Var& axis) {
          return Mentions(term.atom, axis);
        })) {
      return std::nullopt;
    }
  }
  return match;
}

std::vector<Linear> Stage::AxesFor(const std::vector<Linear>& element) const {
  std::vector<Linear> values(axes_.size());
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    if (IsSpatial(axis)) continue;
    Simplifier known = step_.program.known();
    domain_.Enter(known, domain_.loops.size());
    values[axis] = known.Linearize(values_[axis]);
    if (values[axis].terms.empty()) continue;
    step_.Refuse(fmt::format("block {} writes each element for several values of {}",
                             step_.program.NameOf(site_), Show(values_[axis])));
  }
  for (std::size_t i = 0; i < indices_.size(); ++i) {
    if (indices_[i].axis) values[*indices_[i].axis] = indices_[i].Invert(element[i]);
  }
  return values;
}

Region Stage::Instances() const { return {domain_, depth_, values_}; }

std::vector<Expr> Stage::OuterGuards() const {
  std::vector<Expr> guards;
  std::copy_if(domain_.guards.begin(), domain_.guards.end(), std::back_inserter(guards),
               [&](const Expr& guard) { return !domain_.Varies(guard, depth_); });
  return guards;
}

Region Stage::Over(const std::vector<Extent>& box) const {
  Region whole{{domain_.loops, OuterGuards()}, depth_, {}};
  whole.domain.loops.resize(depth_);
  for (const Extent& extent : box) {
    const Var var = step_.NewLoopVar("v", kInt64);
    whole.domain.loops.push_back({var, extent.min.ToExpr(kInt64), (extent.max + 1).ToExpr(kInt64)});
    whole.coordinates.push_back(var);
  }
  return whole;
}

Region Stage::Elements(const std::vector<Extent>& box) const {
  std::vector<Extent> elements;
  elements.reserve(indices_.size());
  for (const AxisIndex& index : indices_) {
    const Extent axis = index.axis ? box[*index.axis] : Extent{};
    elements.push_back(
        {Linear(index.offset).Add(index.sign > 0 ? axis.min : axis.max, index.sign),
         Linear(index.offset).Add(index.sign > 0 ? axis.max : axis.min, index.sign)});
  }
  return Over(elements);
}

std::vector<Extent> Stage::Box() const {
  RequireWideCounters(step_, domain_, depth_);
  const Region instances = Instances();
  Simplifier known = step_.program.known();
  domain_.Enter(known, depth_);
  const Hull hull = HullOf(instances, known);
  const auto refuse = [&] {
    step_.Refuse(
        fmt::format("the axes of block {} do not run over a box", step_.program.NameOf(site_)));
  };
  std::vector<Extent> box;
  for (const std::optional<Extent>& extent : hull.tight) {
    if (!extent) refuse();
    box.push_back(*extent);
  }
  if (!hull.is_exact) {
    if (!std::all_of(domain_.guards.begin(), domain_.guards.end(), IsPure)) refuse();
    if (!Covers({instances}, Over(box), known)) refuse();
  }
  if (!is_reduction()) {
    AxesFor(std::vector<Linear>(indices_.size()));  // It refuses a store that overwrites itself.
  } else if (!IsInjective(domain_, values_, depth_, domain_.loops.size(), step_.program.known())) {
    step_.Refuse(fmt::format("the reduction {} takes some terms more than once",
                             step_.program.NameOf(site_)));
  } else {
    RequireReassociable(step_, write());
  }
  return box;
}

Stmt Stage::At(const std::vector<Linear>& values, const Simplifier& known) const {
  const auto* realize = site_.stmt().As<ScheduleBlockRealize>();
  std::vector<Expr> bound;
  Substitution direct;
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    const Expr value = ValueFor(axes_[i], values[i]);
    if (realize != nullptr && i < realize->values.size()) {
      bound.push_back(value);
    } else {
      direct.emplace_back(axes_[i], value);
    }
  }
  if (realize == nullptr) return Downcast<Stmt>(TidyIndices(Replaced(body_, direct), known));
  const Stmt block = Make(ScheduleBlockRealize{std::move(bound), realize->block});
  // Its regions may be stated by the loops that it leaves.
  const bool is_same = direct.empty() && (site_.owner->leaves().Find(realize->block) != nullptr ||
                                          !OuterLoopIn(realize->block).defined());
  return is_same ? block : WithBlockBody(block, Replaced(body_, direct));
}

const Access* FindInit(const Access& update, const AccessList& accesses) {
  const Access* init = nullptr;
  for (const Access& access : accesses) {
    if (access.owner.SameAs(update.owner)) break;
    if (!access.MayTouch(update.buffer)) continue;
    const bool reads_it_too = init != nullptr && init->owner.SameAs(access.owner);
    init = reads_it_too ? init : &access;
  }
  if (init == nullptr || !init->node.Is<Store>() || !init->element || !update.update.defined())
    return nullptr;
  // A step takes the init's whole block, and would not look at another block inside it.
  const auto is_block = [](const Stmt& stmt) { return OwnsStores(stmt); };
  return AnyStmtAtAll(BlockBody(init->owner), is_block) ? nullptr : init;
}

void Unite(std::optional<Extent>& into, const std::optional<Extent>& other, const Simplifier& known,
           Type type) {
  if (!into || !other) return into.reset();
  into = {known.Extreme(Kind::kMin, into->min, other->min, type),
          known.Extreme(Kind::kMax, into->max, other->max, type)};
}

void Confine(const Linear& value, const Extent& extent, Type type, Simplifier& known,
             std::vector<Expr>& guards) {
  const auto bound = [&](this const auto& self, const Linear& limit, bool is_upper) -> void {
    if (known.ProveNonNegative(is_upper ? limit - value : value - limit)) return;
    if (limit.terms.size() == 1 && limit.terms[0].factor == 1 &&
        limit.terms[0].atom.kind() == (is_upper ? Kind::kMin : Kind::kMax)) {
      const BinaryOp& both = *AsBinary(limit.terms[0].atom);
      self(known.Linearize(both.a) + limit.constant, is_upper);
      self(known.Linearize(both.b) + limit.constant, is_upper);
      return;
    }
    guards.push_back(MakeBinary(is_upper ? Kind::kLT : Kind::kGE, value.ToExpr(type),
                                (limit + (is_upper ? 1 : 0)).ToExpr(type)));
    known.Assume(guards.back());
  };
  bound(extent.min, false);
  bound(extent.max, true);
}

}  // namespace cinn_ir::scheduling
