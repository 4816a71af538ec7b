#include "races.h"

#include <cinn_ir/regions.h>
#include <fmt/core.h>

#include <algorithm>

#include "edit.h"
#include "names.h"

namespace cinn_ir::scheduling {
namespace {

class RaceCheck {
 public:
  RaceCheck(Step& step, const Accesses& accesses, const Ref<For>& changed)
      : step_(step), all_(accesses), changed_(changed) {}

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
    const bool has_barriers = IsThreadAxis(AxisAt(own, depth));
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

}  // namespace

void CheckRaces(Step& step, const Accesses& accesses, const Ref<For>& changed) {
  RaceCheck(step, accesses, changed).Run();
}

}  // namespace cinn_ir::scheduling
