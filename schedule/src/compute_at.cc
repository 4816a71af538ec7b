// Primitives that move a block under another's loop.
#include <fmt/core.h>

#include <algorithm>

#include "band.h"
#include "edit.h"
#include "faults.h"
#include "names.h"
#include "placement.h"
#include "primitives.h"

namespace cinn_ir::scheduling {
namespace {

/// The accesses that can matter to moving what has the effects `own` to `to`: those of both nests,
/// those to what it writes, and the writes between them to what it reads.
AccessList Relevant(const Program& program, const Site& from, const Effects& own, const Site& to) {
  std::size_t first = std::min(from.nest, to.nest);
  const std::size_t last = std::max(from.nest, to.nest);
  // A reduction's init may move too, from another nest and with inputs of its own.
  const bool may_have_init = std::any_of(own.writes.begin(), own.writes.end(),
                                         [&](const Buffer& buffer) { return own.MayRead(buffer); });
  Effects moved = own;
  for (std::size_t index = 0; may_have_init && index <= last; ++index) {
    const Nest& nest = program.nest(index);
    if (!nest.TouchesAny(own.writes)) continue;
    moved.Add(nest.effects());
    first = std::min(first, index);
  }
  const bool is_opaque = moved.reads_anything || moved.writes_anything || moved.is_random;
  return program.AccessesIn([&](std::size_t index, const Nest& nest) {
    if (index == from.nest || index == to.nest || nest.TouchesAny(own.writes)) return true;
    return index >= first && index <= last && (is_opaque || nest.TouchesAny(moved.reads));
  });
}

/// The init of a reduction as a stage that can move with it.
Stage MovableInit(const Step& step, const Stage& stage, const std::vector<Extent>& box,
                  const Access& write, std::size_t depth, const AccessList& accesses) {
  const Program& program = step.program;
  if (CommonDepth(write, stage.write()) < depth)
    step.Refuse("the reduction starts outside the loops that they share");
  Stage init(step, program.Locate(write.owner, Program::NestOf(write)), depth, accesses);
  Simplifier known = program.known();
  Domain{write.loops(), {}}.Enter(known, depth);
  const Region started = RegionOf(write, depth);
  const Region updated = RegionOf(stage.write(), depth);
  // It will run wherever the stage's loops do, even where they have no term to add.
  const Region indexed = stage.Elements(box);
  if (!init.local().back().domain->guards.empty() || !Covers({started}, updated, known) ||
      !Covers({indexed}, started, known) || !Covers({started}, indexed, known)) {
    step.Refuse(fmt::format("blocks {} and {} do not write the same elements",
                            program.NameOf(init.site()), program.NameOf(stage.site())));
  }
  step.RequireNotBefore(stage.write(), write, depth);
  return init;
}

/// The position in the loop's body of the statement that holds `access`.
std::size_t ChildWith(const Site& loop, const Access& access) {
  const List<Stmt>& stmts = loop.loop().body->stmts;
  return std::find_if(stmts.begin(), stmts.end(),
                      [&](const Stmt& stmt) { return Contains(stmt, access.statement); }) -
         stmts.begin();
}

/// Puts `stmt` at `position` in the loop's body, and takes the stages from where they were.
void Move(Step& step, const Site& loop, std::size_t position, const Stmt& stmt, const Stage& stage,
          const Stage* init) {
  step.RequireSameNames(stmt, stage.site(), loop);
  std::vector<Stmt> stmts = loop.loop().body->stmts.ToVector();
  stmts.insert(stmts.begin() + static_cast<std::ptrdiff_t>(std::min(position, stmts.size())), stmt);
  Program& program = step.program;
  program.Replace(loop, WithBody(loop.loop(), Sequence(stmts)));
  for (const Stage* old : {&stage, init}) {
    if (old != nullptr)
      program.Replace(program.Locate(old->site().stmt(), old->site().nest), Nothing());
  }
}

/// The first `depth` loops around `access`, with its guards that use no others.
Domain Around(const Access& access, std::size_t depth) {
  Domain domain = *access.domain;
  std::erase_if(domain.guards,
                [&](const Expr& guard) { return access.domain->Varies(guard, depth); });
  domain.loops.resize(depth);
  return domain;
}

/// Whether the placed stage runs for every value of its axes that it ran for.
bool RunsAll(const Step& step, const Stage& stage, const Placement& placement, const Domain& around,
             std::size_t shared) {
  Simplifier known = step.program.known();
  Domain{around.loops, {}}.Enter(known, shared);
  return Covers({{placement.Inside(around), shared, Coordinates(stage, placement, false)}},
                stage.Instances(), known);
}

/// The placed init must run for every element, even where there is no term to add.
void RequireAllStarted(const Step& step, const Stage& stage, const std::vector<Extent>& box,
                       const Placement& placement, const Domain& around, std::size_t shared) {
  std::vector<Extent> spatial;
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    if (stage.IsSpatial(axis)) spatial.push_back(box[axis]);
  }
  Simplifier known = step.program.known();
  Domain{around.loops, {}}.Enter(known, shared);
  if (!Covers({{placement.Inside(around, true), shared, Coordinates(stage, placement, true)}},
              stage.Over(spatial), known))
    step.Refuse("the init would be skipped where the reduction has no terms");
}

void ReverseComputeAtFor(Step& step, const Stage& stage, const Site& loop,
                         const AccessList& accesses, const Access& produced, const Access& read,
                         bool keep_unit_loops) {
  const std::size_t shared = CommonDepth(stage.site(), loop);
  const std::size_t inside = loop.loops.size();
  const Simplifier known = step.program.KnownInside(loop);
  RequireSafeHull(step, produced, inside);
  std::vector<AxisIndex> indices;
  for (const Expr& index : *read.element)
    indices.push_back(stage.Match(read, index).value_or(AxisIndex{}));
  const std::vector<Extent> box = stage.Box();
  const Placement placement =
      Place(step, stage, box, OfAxes(stage, HullOf(RegionOf(produced, inside), known), indices),
            known, keep_unit_loops);

  const Access& first = *std::find_if(accesses.begin(), accesses.end(),
                                      [&](const Access& a) { return IsUnder(a, loop, shared); });
  std::optional<Stage> init;
  if (const Access* write = FindInit(stage.write(), accesses);
      write != nullptr && write->order > first.order) {
    init.emplace(MovableInit(step, stage, box, *write, shared, accesses));
  }
  const Domain around = Around(produced, inside);
  if (!RunsAll(step, stage, placement, around, shared))
    step.Refuse("the loop does not produce all that the block reads");
  if (init) RequireAllStarted(step, stage, box, placement, around, shared);
  const Stage* const moved[] = {&stage, init ? &*init : nullptr};
  for (const Access& other : accesses) {
    if (other.order < first.order || IsUnder(other, loop, shared) || stage.Owns(other) ||
        (init && init->Owns(other)))
      continue;
    for (const Stage* each : moved) {
      if (each == nullptr) continue;
      for (const Access* own : each->accesses()) step.RequireNotBefore(other, *own, shared);
    }
  }
  // An init runs even in the iterations that have no term to add.
  if (stage.is_reduction() && !IsInjective(placement.Inside({around.loops, {}}, init.has_value()),
                                           Coordinates(stage, placement, init.has_value()), shared,
                                           inside, step.program.known())) {
    step.Refuse("the reduction would start again, or take a term twice",
                "choose an outer loop, or decompose the reduction first");
  }
  const Stmt placed = Emit(stage, moved[1], placement);
  Move(step, loop, ChildWith(loop, produced) + 1, placed, stage, moved[1]);
  const AccessList after =
      step.program.AccessesIn(step.program.Locate(loop.loop().var, loop.nest).nest);
  for (const Access& own : after) {
    if (!Contains(placed, own.statement)) continue;
    for (const Access& other : after) {
      if (IsUnder(other, loop, shared) && !Contains(placed, other.statement))
        step.RequireNotBefore(own, other, shared);
    }
  }
}

}  // namespace

void ComputeAt(Step& step, const Site& block, const Site& loop, bool keep_unit_loops) {
  const Program& program = step.program;
  const std::size_t shared = CommonDepth(block, loop);
  const std::size_t inside = loop.loops.size();
  const AccessList accesses = Relevant(program, block, block.effects(), loop);
  const Stage stage(step, block, shared, accesses);
  const Access& write = stage.write();
  const auto is_consumer = [&](const Access& access) {
    return !access.is_write && access.buffer.SameAs(write.buffer) && !stage.Owns(access) &&
           IsUnder(access, loop, loop.depth());
  };
  const auto consumer = std::find_if(accesses.begin(), accesses.end(), is_consumer);
  if (consumer == accesses.end())
    step.Refuse(fmt::format("no other block in the loop reads {}", write.buffer->name.view()));
  if (consumer->order < write.order)
    step.Refuse("the loop reads the block's buffer before the block writes it");

  const Simplifier known = program.KnownInside(loop);
  const Access* start = FindInit(write, accesses);
  std::optional<Hull> needed;
  bool needs_all =
      program.IsVisible(write.buffer) ||
      (stage.is_reduction() && (start == nullptr || CommonDepth(*start, write) < shared));
  for (const Access& access : accesses) {
    if (!is_consumer(access)) {
      needs_all |= !access.is_write && access.MayTouch(write.buffer) && !stage.Owns(access);
      continue;
    }
    if (!access.element || access.element->size() != write.element->size())
      step.Refuse("it is unknown which element " + Show(access.node) + " reads");
    RequireSafeHull(step, access, inside);
    const Hull hull = HullOf(RegionOf(access, inside), known);
    for (std::size_t i = 0; needed && i < hull.loose.size(); ++i) {
      Unite(needed->loose[i], hull.loose[i], known, (*access.element)[i].type());
      Unite(needed->tight[i], hull.tight[i], known, (*access.element)[i].type());
    }
    if (!needed) needed = hull;
    // A read may rely on an earlier iteration of a loop that stays around both.
    if (shared > 0 && !IsWrittenBefore(access, {write}, shared, program.known())) {
      if (shared == inside)
        step.Refuse(Show(access.node) + " may read what an earlier iteration wrote");
      needs_all = true;
    }
    if (shared == inside && stage.is_reduction()) step.RequireNotBefore(access, write, shared);
  }
  const std::vector<Extent> box = stage.Box();
  const Placement placement =
      Place(step, stage, box, OfAxes(stage, *needed, stage.indices()), known, keep_unit_loops);
  const Domain around = Around(*consumer, inside);
  if (needs_all && !RunsAll(step, stage, placement, around, shared)) {
    step.Refuse(fmt::format("the loop reads only a part of {}, and the rest is needed elsewhere",
                            write.buffer->name.view()));
  }

  // As in CINN, an init stays where it is, unless its reduction is now computed repeatedly.
  std::optional<Stage> init;
  std::size_t position = ChildWith(loop, *consumer);
  const auto result =
      std::find_if(consumer, accesses.end(), [](const Access& a) { return a.is_write; });
  if (shared < inside && result != accesses.end()) {  // A consumer keeps its own init next to it.
    const Access* its_init = FindInit(*result, accesses);
    if (its_init != nullptr && ChildWith(loop, *its_init) + 1 == position) --position;
  }
  if (stage.is_reduction() &&
      (shared == inside ||
       !IsInjective(placement.Inside({around.loops, {}}), Coordinates(stage, placement, true),
                    shared, inside, program.known()))) {
    if (start == nullptr)
      step.Refuse("the reduction would be repeated, and has no init to repeat with it");
    init.emplace(MovableInit(step, stage, box, *start, shared, accesses));
    if (needs_all) RequireAllStarted(step, stage, box, placement, around, shared);
  }
  const Stage* const moved[] = {&stage, init ? &*init : nullptr};
  const std::size_t outermost = std::min(shared, loop.depth());
  const Access& last = *std::find_if(accesses.rbegin(), accesses.rend(),
                                     [&](const Access& a) { return IsUnder(a, loop, outermost); });
  for (const Access& other : accesses) {
    if (other.order > last.order || is_consumer(other) || stage.Owns(other) ||
        (init && init->Owns(other)))
      continue;
    for (const Stage* each : moved) {
      if (each == nullptr) continue;
      for (const Access* own : each->accesses()) {
        step.RequireNotBefore(*own, other, shared);
        if (shared == inside && IsUnder(other, loop, loop.depth()) &&
            ChildWith(loop, other) >= position) {
          step.RequireNotBefore(other, *own, shared);
        }
      }
    }
  }
  Move(step, loop, position, Emit(stage, moved[1], placement), stage, moved[1]);
}

void ReverseComputeAt(Step& step, const Site& block, const Site& loop, bool keep_unit_loops) {
  const std::size_t shared = CommonDepth(block, loop);
  if (shared == loop.loops.size()) step.Refuse("the block is already inside the loop");
  const AccessList accesses = Relevant(step.program, block, block.effects(), loop);
  const Stage stage(step, block, shared, accesses);
  const auto reads = [](const Access& read, const Access& write) {
    return !read.is_write && !read.update.defined() && read.buffer.SameAs(write.buffer) &&
           read.element && write.element && read.element->size() == write.element->size();
  };
  const auto produced = std::find_if(accesses.rbegin(), accesses.rend(), [&](const Access& write) {
    return write.is_write && IsUnder(write, loop, loop.depth()) &&
           std::any_of(stage.local().begin(), stage.local().end(),
                       [&](const Access& read) { return reads(read, write); });
  });
  if (produced == accesses.rend()) step.Refuse("nothing in the loop writes what the block reads");
  if (produced->order > stage.write().order) step.Refuse("the block comes before the loop");
  // Of a stencil's reads, the one that is produced last says when the block can run.
  std::vector<const Access*> candidates;
  for (const Access& read : stage.local()) {
    if (reads(read, *produced)) candidates.push_back(&read);
  }
  for (; candidates.size() > 1; candidates.pop_back()) {
    const Program before = step.program;
    try {
      return ReverseComputeAtFor(step, stage, loop, accesses, *produced, *candidates.back(),
                                 keep_unit_loops);
    } catch (const ScheduleError&) {
      step.program = before;
    }
  }
  ReverseComputeAtFor(step, stage, loop, accesses, *produced, *candidates[0], keep_unit_loops);
}

void SimpleComputeAt(Step& step, const Site& block, const Site& loop) {
  Program& program = step.program;
  const std::size_t shared = CommonDepth(block, loop);
  if (shared == loop.loops.size()) step.Refuse("the block is already inside the loop");
  if (block.loops.size() < loop.loops.size())
    step.Refuse("the block has fewer loops to merge than that");
  const Site own = block.LoopAt(loop.depth());
  const Band band = TakeBand(step, own, own.loops[shared]);
  const AccessList accesses =
      Relevant(program, block, EffectsOf(own.path[own.loops[shared]]), loop);
  if (band.has_sides()) RequireSeparable(step, own, shared, accesses);

  Substitution merged;
  for (std::size_t depth = shared; depth < loop.loops.size(); ++depth) {
    const For& from = own.loop(depth);
    const For& to = loop.loop(depth);
    for (const auto& [a, b] : {std::pair(from.begin, to.begin), std::pair(from.end, to.end)}) {
      if (IsPure(a) &&
          (program.known().Linearize(Replaced(a, merged)) - program.known().Linearize(b))
                  .AsConstant() == 0)
        continue;
      step.Refuse(fmt::format("the block's loop {} has the bound {}, and loop {} has {}",
                              Stem(from.var), Show(a), Stem(to.var), Show(b)));
    }
    merged.emplace_back(from.var, Converted(to.var, from.var.type()));
  }
  // The guards around the two nests need not agree: the block brings its own, and may not be under
  // one of the loop's that these do not imply.
  const auto guards_on = [&](const Site& site, const Site& other) {
    std::vector<Expr> guards;
    for (std::size_t level = 0; level < site.level(); ++level) {
      const auto* branch = site.path[level].As<IfThenElse>();
      if (branch == nullptr ||
          (level + 1 < other.path.size() && other.path[level + 1].SameAs(site.path[level + 1])))
        continue;
      const Expr condition = Replaced(branch->condition, merged);
      if (!IsPure(condition))
        step.Refuse(fmt::format("the guard {} reads memory", Show(condition)));
      AppendConjuncts(
          site.path[level + 1].SameAs(branch->then_case) ? condition : Expr(Make(Not{condition})),
          guards);
    }
    return guards;
  };
  const std::vector<Expr> guards = guards_on(own, loop);
  Simplifier given = program.known();
  for (std::size_t depth = 0; depth < loop.loops.size(); ++depth)
    given.Bind(loop.loop(depth).var, loop.loop(depth).begin, loop.loop(depth).end);
  for (const Expr& guard : guards) given.Assume(guard);
  for (const Expr& guard : guards_on(loop, own)) {
    if (!given.Prove(guard))
      step.Refuse(
          fmt::format("the loop runs only if {}, and the block also otherwise", Show(guard)));
  }

  const auto is_moved = [&](const Access& access) { return IsUnder(access, own, own.depth()); };
  const auto is_target = [&](const Access& access) { return IsUnder(access, loop, shared); };
  const auto target = std::find_if(accesses.begin(), accesses.end(), is_target);
  const auto source = std::find_if(accesses.begin(), accesses.end(), is_moved);
  if (target == accesses.end() || source == accesses.end())
    step.Refuse("one of the loops does nothing");
  const bool moves_later = source < target;
  for (const Access& access : accesses) {
    for (const Access& other : accesses) {
      if (!is_moved(access) || is_moved(other) || is_target(other) ||
          (other.order < target->order) != moves_later)
        continue;
      moves_later ? step.RequireNotBefore(access, other, shared)
                  : step.RequireNotBefore(other, access, shared);
    }
  }
  Simplifier known = program.KnownInside(loop);
  const Stmt body = Tidy(Guarded(guards, Replaced(own.loop().body, merged)), known);
  step.RequireSameNames(body, own, loop);
  program.Replace(own, own.loops[shared], band.WithSides(step, own, Nothing()));
  const Site now = program.Locate(loop.loop().var, loop.nest);
  program.Replace(now, WithBody(now.loop(), moves_later ? Sequence({body, now.loop().body})
                                                        : Sequence({now.loop().body, body})));
  const AccessList after = program.AccessesIn(now.nest);
  for (const Access& access : after) {
    if (!Contains(body, access.statement)) continue;
    for (const Access& other : after) {
      if (!is_target(other) || Contains(body, other.statement)) continue;
      moves_later ? step.RequireNotBefore(other, access, shared)
                  : step.RequireNotBefore(access, other, shared);
    }
  }
}

}  // namespace cinn_ir::scheduling
