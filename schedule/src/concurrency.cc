// The kinds of loops and barriers, and which nests a step must check for races.
#include <cinn_ir/barriers.h>
#include <cinn_ir/enum_names.h>
#include <fmt/core.h>

#include <algorithm>

#include "edit.h"
#include "names.h"
#include "primitives.h"
#include "races.h"

namespace cinn_ir::scheduling {
namespace {

/// Checks how the bound loops are nested, which the accesses do not show: a loop may hold none, and
/// a PolyFor is no loop to them.
class AxisCheck {
 public:
  AxisCheck(Step& step, const Ref<For>& changed) : step_(step), changed_(changed) {}

  void Run(const Stmt& top) {
    const std::size_t outer = axes_.size();
    const Stmt* at = &top;
    for (; OnlyInner(*at) != nullptr; at = OnlyInner(*at)) {
      const auto* loop = at->As<For>();
      if (loop == nullptr) continue;
      const bool is_changed = changed_.defined() && loop->var.SameAs(changed_->var);
      if (is_changed || loop->kind == ForKind::kBound) Enter(is_changed ? changed_ : *at);
    }
    const auto run = [&](const Stmt& inner) {
      WithStack([&] { Run(inner); });
      return false;
    };
    if (const auto* poly = at->As<PolyFor>()) {
      if (poly->kind == ForKind::kBound && !axes_.empty())
        step_.Refuse("the threads of a poly_for inside a bound loop cannot be shown not to race");
      run(poly->body);
    }
    AnyBody(*at, run);
    axes_.resize(outer);
  }

 private:
  void Enter(const Stmt& stmt) {
    const For& loop = *stmt.As<For>();
    const Name& axis = loop.thread_axis;
    if (!axis.empty() && std::ranges::contains(axes_, axis)) {
      step_.PointAt(stmt);
      step_.Refuse(fmt::format("two nested loops would be bound to {}", axis.view()));
    }
    axes_.push_back(axis);
  }

  Step& step_;
  const Ref<For>& changed_;
  PoolVector<Name> axes_;
};

void RequireNoIdleThreads(Step& step, const Nest& nest) {
  if (!nest.is_bound() || !nest.effects().has_barrier) return;
  const Stmt loop = FindShortBarrierLoop(nest.stmt());
  if (!loop.defined()) return;
  step.PointAt(loop);
  step.Refuse("a loop with a barrier might leave some threads of its axis idle",
              "put sync_threads outside it, or make the loops on that axis equally long");
}

/// `bound` is a loop of the nest, as it is about to be, or an empty handle.
void RequireNoRacesIn(Step& step, std::size_t index, const Ref<For>& bound) {
  const Program& program = step.program;
  const Nest& nest = program.nest(index);
  const bool is_bound = nest.is_bound() || bound.defined();
  if (nest.is_bound()) AxisCheck(step, bound).Run(nest.stmt());
  RequireNoIdleThreads(step, nest);
  // What one nest leaves in a thread's own copy, another may read.
  BufferList scoped;
  for (const BufferList* touched : {&nest.effects().reads, &nest.effects().writes})
    std::copy_if(touched->begin(), touched->end(), std::back_inserter(scoped), IsScoped);
  for (const Buffer& buffer : scoped) RequireKnownWriters(step, buffer);
  std::optional<Accesses> joined;
  for (std::size_t i = 0; i < program.size() && !scoped.empty(); ++i) {
    const Nest& other = program.nest(i);
    if (i == index || (!is_bound && !other.is_bound()) || !other.TouchesAny(scoped)) continue;
    if (!joined) joined = *program.AllAccessesIn(index);
    const std::shared_ptr<const Accesses> more = program.AllAccessesIn(i);
    joined->memory.insert(joined->memory.end(), more->memory.begin(), more->memory.end());
    joined->barriers.insert(joined->barriers.end(), more->barriers.begin(), more->barriers.end());
  }
  if (joined) return CheckRaces(step, *joined, bound);
  if (is_bound || nest.is_concurrent()) CheckRaces(step, *program.AllAccessesIn(index), bound);
}

/// Whether `writer` may write what `other` touches.
bool Disturbs(const Nest& writer, const Nest& other) {
  return writer.effects().writes_anything || writer.effects().is_random ||
         other.TouchesAny(writer.effects().writes);
}

}  // namespace

void RequireKnownWriters(const Step& step, const Buffer& buffer) {
  const auto hides_writers = [&](const Stmt& stmt) {
    const auto* poly = stmt.As<PolyFor>();
    return poly != nullptr && poly->kind == ForKind::kBound && EffectsOf(stmt).MayWrite(buffer);
  };
  for (std::size_t i = 0; i < step.program.size(); ++i) {
    const Nest& nest = step.program.nest(i);
    if (nest.is_bound() && nest.Touches(buffer) && AnyStmtAtAll(nest.stmt(), hides_writers))
      step.Refuse(fmt::format("the threads of a poly_for write {}", buffer->name.view()));
  }
}

void RequireNoRaces(Step& step, const Program::Indices& nests) {
  if (!step.program.may_be_concurrent()) return;
  for (const std::size_t index : nests) RequireNoRacesIn(step, index, {});
}

void RequireSerialKernels(const Step& step, Program before, const Site& site,
                          const Program::Indices& changed) {
  const Program& after = step.program;
  Program::Indices kernels;
  for (std::size_t i = 0; i < before.size(); ++i) {
    const Nest& nest = before.nest(i);
    if (!nest.ReliesOnThreads()) continue;
    const auto is_involved = [&](const Buffer& buffer) {
      const auto touches = [&](std::size_t index) { return after.nest(index).Touches(buffer); };
      return IsScoped(buffer) &&
             (site.owner->Touches(buffer) || std::ranges::any_of(changed, touches));
    };
    const auto meets = [&](const Nest& other) {
      return Disturbs(nest, other) || Disturbs(other, nest);
    };
    const auto meets_changed = [&](std::size_t index) { return meets(after.nest(index)); };
    if (!after.Keeps(nest) || std::ranges::any_of(nest.effects().writes, is_involved) ||
        (nest.effects().has_barrier &&
         (meets(*site.owner) || std::ranges::any_of(changed, meets_changed))))
      kernels.push_back(i);
  }
  const auto what = [&] {
    return step.what() + " while threads may not mean what their serial order does";
  };
  Step check(before, what);
  RequireNoRaces(check, kernels);
}

void SetKind(Step& step, const Site& site, ForKind kind, int factor, const Name& thread_axis) {
  const For& loop = site.loop();
  if (loop.kind != ForKind::kSerial && loop.kind != ForKind::kDefault && loop.kind != kind) {
    step.Refuse(fmt::format("it is already a `{}` loop", EnumName(loop.kind)));
  }
  if (kind == ForKind::kVectorized && factor <= 0) step.Refuse("the factor must be positive");
  if (kind == ForKind::kBound) {
    const std::string_view axis = thread_axis.view();
    const std::string_view family = axis.substr(0, axis.size() - 1);
    if ((family != "blockIdx." && family != "threadIdx.") || axis.back() < 'x' ||
        axis.back() > 'z') {
      step.Refuse("a thread axis is blockIdx or threadIdx, and then .x, .y or .z");
    }
    if (loop.kind == kind && loop.thread_axis == thread_axis) return;
    // A dump may not say which axis it is, but a barrier would show the difference.
    if (loop.kind == kind && (!loop.thread_axis.empty() || site.owner->effects().has_barrier))
      step.Refuse("it is already bound to another axis");
  }
  const auto with_kind = [&](const Stmt& stmt) {
    For fields = *stmt.As<For>();
    fields.kind = kind;
    fields.vector_factor = factor;
    fields.thread_axis = thread_axis;
    return Ref<For>(detail::MakeNode(fields));
  };
  const Ref<For> changed = with_kind(site.stmt());
  if (kind == ForKind::kBound) {
    RequireNoRacesIn(step, site.nest, changed);
  } else if (IsConcurrent(kind)) {
    CheckRaces(step, *step.program.AllAccessesIn(site.nest), changed);
  }
  step.program.Retouch(site, changed, with_kind);
  const Nest& nest = step.program.nest(site.nest);
  if (!IsConcurrent(kind) || !nest.is_bound() || !nest.effects().has_barrier) return;
  if (kind == ForKind::kBound) return RequireNoIdleThreads(step, nest);
  // Its barriers may have ordered one thread's iteration before another thread's next.
  if (EffectsOf(changed).has_barrier) RequireNoRacesIn(step, site.nest, {});
}

void SyncThreads(Step& step, const Site& site, bool after) {
  step.program.Replace(site, after ? Sequence({site.stmt(), MakeBarrier()})
                                   : Sequence({MakeBarrier(), site.stmt()}));
}

}  // namespace cinn_ir::scheduling
