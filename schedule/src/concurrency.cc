// The kinds of loops, barriers, and the check that concurrent loops mean what serial ones would.
#include <cinn_ir/barriers.h>
#include <cinn_ir/enum_names.h>
#include <cinn_ir/regions.h>
#include <fmt/core.h>

#include <algorithm>

#include "edit.h"
#include "names.h"
#include "primitives.h"

namespace cinn_ir::scheduling {
namespace {

class RaceCheck {
 public:
  /// `changed` stands in for the loop with its variable, which is about to get that kind.
  RaceCheck(Step& step, const Accesses& accesses, const Ref<For>& changed)
      : step_(step), all_(accesses), changed_(changed) {}

  /// Checks every concurrent loop, or only the changed one if that is not bound.
  void Run() {
    const bool is_local = changed_.defined() && changed_->kind != ForKind::kBound;
    for (const Access& barrier : all_.barriers) RequireReachedByAll(barrier);
    // Writes first: two writes make the plainest message.
    if (CheckPairs(is_local, /*with_writes=*/true)) CheckPairs(is_local, /*with_writes=*/false);
    if (!is_local) CheckOverwrites();
  }

 private:
  /// Checks each write against the writes, or else against the reads. Returns whether a pair of the
  /// other sort needs checking.
  bool CheckPairs(bool is_local, bool with_writes) {
    bool has_others = false;
    for (const Access& a : all_.memory) {
      if (!a.is_write) continue;
      for (std::size_t depth = 0; const LoopRange& loop : a.loops()) {
        if (is_local ? loop.var.SameAs(changed_->var) : IsConcurrent(KindAt(a, depth)))
          has_others |= CheckWrite(a, depth, is_local, with_writes);
        ++depth;
      }
    }
    return has_others;
  }

  /// The same for one write, and one concurrent loop around it.
  bool CheckWrite(const Access& a, std::size_t depth, bool is_local, bool with_writes) {
    RequireOneShape(a, depth);
    const bool is_private = !is_local && IsPrivate(a, depth);
    bool has_others = false;
    for (const Access& b : all_.memory) {
      if (!MayConflict(a, b) ||
          (!is_private && depth < CommonDepth(a, b) && IsIndexOfBoth(a, b, depth)))
        continue;
      // Two iterations of one loop are a pair in either order, and the writes are checked first.
      if (is_local && (b.is_write ? &b < &a : IsAlsoWritten(b))) continue;
      has_others |= b.is_write != with_writes;
      if (b.is_write != with_writes) continue;
      if (!is_local) step_.PointAt(LoopAt(a, depth));
      Check(a, depth, b);
    }
    return has_others;
  }

  bool IsAlsoWritten(const Access& read) const {
    return read.element && std::ranges::any_of(all_.memory, [&](const Access& write) {
             return write.is_write && write.domain == read.domain &&
                    write.buffer.SameAs(read.buffer) && write.element &&
                    std::ranges::equal(*write.element, *read.element, SameExpr);
           });
  }

  /// What stands outside the loop of an axis must not overwrite what its threads still read.
  void CheckOverwrites() {
    for (const Access& write : all_.memory) {
      if (!write.is_write) continue;
      for (const Access& read : all_.memory) {
        if (read.is_write || read.domain == write.domain || !MayConflict(write, read)) continue;
        for (std::size_t depth = CommonDepth(write, read); depth < read.loops().size(); ++depth) {
          if (KindAt(read, depth) != ForKind::kBound || IsPrivate(read, depth) ||
              Counterpart(read, depth, write))
            continue;
          step_.PointAt(LoopAt(read, depth));
          Check(read, depth, write);
        }
      }
    }
  }

  const Ref<For>& LoopAt(const Access& access, std::size_t depth) const {
    const LoopRange& range = access.loops()[depth];
    return changed_.defined() && range.var.SameAs(changed_->var) ? changed_ : range.loop;
  }

  ForKind KindAt(const Access& access, std::size_t depth) const {
    const Ref<For>& loop = LoopAt(access, depth);
    return loop.defined() ? loop->kind : ForKind::kSerial;
  }

  const Name& AxisAt(const Access& access, std::size_t depth) const {
    return LoopAt(access, depth)->thread_axis;
  }

  /// The depth of the loop around `b` that has the thread axis of loop `depth` around `a`.
  std::optional<std::size_t> Counterpart(const Access& a, std::size_t depth,
                                         const Access& b) const {
    if (depth < CommonDepth(a, b)) return depth;
    for (std::size_t i = 0; i < b.loops().size() && !AxisAt(a, depth).empty(); ++i) {
      if (KindAt(b, i) == ForKind::kBound && AxisAt(b, i) == AxisAt(a, depth)) return i;
    }
    return std::nullopt;
  }

  static std::string_view Hint(const Access& a, const Access& b) {
    return a.update.defined() && a.update.SameAs(b.update) ? "rfactor the loop first" : "";
  }

  bool IsPrivate(const Access& access, std::size_t depth) const {
    return KindAt(access, depth) == ForKind::kBound && access.buffer.defined() &&
           IsPrivateTo(access.buffer, AxisAt(access, depth)) &&
           !step_.program.IsParameter(access.buffer);
  }

  /// Whether the threads of the loop at `depth` declare the buffer, and share it.
  bool IsSharedFromInside(const Access& write, std::size_t depth) const {
    return write.born_depth > depth && KindAt(write, depth) == ForKind::kBound &&
           CopiesOf(write.buffer) != Copies::kOne && !IsPrivate(write, depth);
  }

  void RequireOneShape(const Access& write, std::size_t depth) const {
    if (!IsSharedFromInside(write, depth) || !write.buffer.header()->Has(detail::Header::kOpen))
      return;
    step_.Refuse(fmt::format("the threads might give the shared buffer {} different shapes",
                             write.buffer->name.view()),
                 "declare it outside the loop");
  }

  /// `own` is inside the concurrent loop at `depth`. If it is a read, only later writes count.
  void Check(const Access& own, std::size_t depth, const Access& other) {
    const std::size_t common = CommonDepth(own, other);
    if (KindAt(own, depth) != ForKind::kBound) {
      if (depth >= common) return;
      step_.RequireNoConflict(own, other, {.same = depth, .differ = {{depth, depth}}},
                              Hint(own, other));
      return;
    }
    std::size_t launch = 0;  // The outermost bound loop is one, and launches follow one another.
    while (KindAt(own, launch) != ForKind::kBound) ++launch;
    if (own.born_depth > launch && CopiesOf(own.buffer) == Copies::kPerBlock &&
        !IsPrivate(own, depth)) {
      // Wherever a shared buffer is declared, and however often, a block has only one.
      Access hoisted = own;
      hoisted.born_depth = launch;
      return Check(hoisted, depth, other);
    }
    const std::optional<std::size_t> twin = Counterpart(own, depth, other);
    IterationPairs pairs;
    if (twin) pairs.differ = {depth, *twin};
    if (IsPrivate(own, depth) && other.buffer.defined()) {
      if (step_.program.IsReadByCleanup(own.buffer)) {
        step_.Refuse(fmt::format("the clean-up may read {}, of which each {} has its own copy",
                                 own.buffer->name.view(), AxisAt(own, depth).view()));
      }
      // Each thread has its own copy, and must find there what it reads.
      if (other.is_write ||
          (twin && IsWrittenBefore(other, all_.memory, *twin + 1, step_.program.known())))
        return;
      step_.RequireNoConflict(
          own, other, pairs,
          fmt::format("each {} has its own copy of {}; compute it inside the loop that reads it",
                      AxisAt(own, depth).view(), own.buffer->name.view()));
      return;
    }
    pairs.same = launch;
    if (pairs.same >= common) return;
    const std::size_t around = std::min({common, depth, twin.value_or(depth)});
    while (pairs.same < around && KindAt(own, pairs.same) == ForKind::kBound) ++pairs.same;
    const bool has_barriers = !AxisAt(own, depth).empty() && !IsBlockAxis(AxisAt(own, depth));
    const auto [first, last] = std::minmax(own.order, other.order);
    bool between = false;
    bool outside = false;
    for (const Access& barrier : all_.barriers) {
      if (!has_barriers || !IsSureBarrier(barrier, own, other, around)) continue;
      (barrier.order > first && barrier.order < last ? between : outside) = true;
    }
    const auto barrier_hint = [&](std::string_view text) { return has_barriers ? text : ""; };
    if ((!between || depth < common) && (own.is_write || own.order < other.order)) {
      step_.RequireNoConflict(
          own, other, {.same = around, .differ = pairs.differ},
          depth < common ? Hint(own, other) : barrier_hint("put sync_threads between them first"));
    }
    if (outside || pairs.same == around || (between && !own.is_write && own.order < other.order))
      return;
    const std::string_view hint =
        barrier_hint("put sync_threads at the end of the loop around them first");
    pairs.a_first = Depths(pairs.same, around);
    step_.RequireNoConflict(own, other, pairs, hint);
    std::swap(pairs.a_first, pairs.b_first);
    if (own.is_write) step_.RequireNoConflict(own, other, pairs, hint);
  }

  /// Whether `barrier` runs once in each iteration of the first `depth` loops in which `a` or `b`
  /// do.
  static bool IsSureBarrier(const Access& barrier, const Access& a, const Access& b,
                            std::size_t depth) {
    const auto holds_for = [](const Expr& guard, const Access& access) {
      const std::vector<Expr>& guards = access.domain->guards;
      return IsPure(guard) && std::any_of(guards.begin(), guards.end(), [&](const Expr& other) {
               return SameExpr(guard, other);
             });
    };
    return barrier.loops().size() == depth && CommonDepth(barrier, a) == depth &&
           std::all_of(
               barrier.domain->guards.begin(), barrier.domain->guards.end(),
               [&](const Expr& guard) { return holds_for(guard, a) && holds_for(guard, b); });
  }

  void RequireReachedByAll(const Access& barrier) {
    std::vector<Expr> deciding = barrier.domain->guards;
    for (const LoopRange& loop : barrier.loops())
      deciding.insert(deciding.end(), {loop.begin, loop.end});
    for (std::size_t depth = 0; depth < barrier.loops().size(); ++depth) {
      if (KindAt(barrier, depth) != ForKind::kBound || IsBlockAxis(AxisAt(barrier, depth)))
        continue;
      for (const Expr& expr : deciding) {
        if (IsPure(expr) && !Mentions(expr, barrier.loops()[depth].var)) continue;
        step_.PointAt(LoopAt(barrier, depth));
        step_.Refuse(
            fmt::format("only some threads might reach a barrier, because of {}", Show(expr)));
      }
    }
  }

  Step& step_;
  const Accesses& all_;
  const Ref<For>& changed_;
};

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
  if (joined) return RaceCheck(step, *joined, bound).Run();
  if (is_bound || nest.is_concurrent()) RaceCheck(step, *program.AllAccessesIn(index), bound).Run();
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
    RaceCheck(step, *step.program.AllAccessesIn(site.nest), changed).Run();
  }
  const std::size_t index = site.nest;
  step.program.Retouch(site, changed, with_kind);
  const Nest& nest = step.program.nest(index);
  if (!IsConcurrent(kind) || !nest.is_bound() || !nest.effects().has_barrier) return;
  if (kind == ForKind::kBound) return RequireNoIdleThreads(step, nest);
  // Its barriers may have ordered one thread's iteration before another thread's next.
  if (EffectsOf(changed).has_barrier) RequireNoRacesIn(step, index, {});
}

void SyncThreads(Step& step, const Site& site, bool after) {
  step.program.Replace(site, after ? Sequence({site.stmt(), MakeBarrier()})
                                   : Sequence({MakeBarrier(), site.stmt()}));
}

}  // namespace cinn_ir::scheduling
