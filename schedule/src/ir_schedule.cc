// The steps of IRSchedule: turns handles into sites, records each step, and makes it all or
// nothing.
#include <cinn_ir/attr_value.h>
#include <cinn_ir/ir_schedule.h>
#include <cinn_ir/verify.h>
#include <fmt/core.h>

#include "edit.h"
#include "faults.h"
#include "names.h"
#include "primitives.h"
#include "trace.h"

namespace cinn_ir {
namespace {

using scheduling::Line;
using scheduling::Program;
using scheduling::Site;
using scheduling::Step;
using State = std::shared_ptr<const Program>;

/// A loop, and how a trace names it.
struct Located {
  Located(const Program& program, const LoopRef& loop) : site(program.Find(loop, &block)) {}
  std::int64_t depth() const { return static_cast<std::int64_t>(site.depth()); }
  std::string_view name() const { return scheduling::Stem(site.loop().var); }

  BlockRef block;
  Site site;
};

/// Several loops around one block.
struct LocatedList {
  LocatedList(const Program& program, const IRSchedule::Loops& loops) {
    if (loops.empty()) throw ScheduleError("no loops are given");
    std::int64_t deepest = -1;
    sites.reserve(loops.size());
    for (const LoopRef& loop : loops) {
      Located at(program, loop);
      depths.push_back(at.depth());
      if (at.depth() > deepest) block = std::move(at.block);
      deepest = std::max(deepest, at.depth());
      sites.push_back(std::move(at.site));
    }
  }
  std::string names() const {
    std::string text;
    for (const Site& site : sites)
      text.append(text.empty() ? "" : ", ").append(scheduling::Stem(site.loop().var));
    return text;
  }

  std::vector<Site> sites;
  PoolVector<std::int64_t> depths;
  BlockRef block;
};

/// What a step can do to the concurrent loops of the nests that it changes.
enum class Races : std::uint8_t { kNone, kUnderBoundLoops, kPossible };

struct Request {
  std::string line;  ///< For the trace.
  const Site& site;  ///< A refusal shows it, if it is a loop.
  Races races;
};

/// The primitives look only at what is evaluated, so they may part a name from its loop.
void RequireLoopsInScope(const Step& step, const Program::Indices& nests) {
  for (const std::size_t nest : nests) {
    if (const Node var = scheduling::OuterLoopIn(step.program.nest(nest).stmt()); var.defined()) {
      step.Refuse(fmt::format("an annotation or a stated range would name {} outside its loop",
                              scheduling::Show(var)));
    }
  }
}

void RequireWellFormed(const Step& step) {
  const std::vector<Problem> problems = FindProblems(step.program.Export(), 1);
  if (problems.empty()) return;
  step.Refuse("the result would be ill-formed: " + problems[0].message,
              "use signed counters and indices, and declare nothing in setup or cleanup");
}

/// Runs `primitive` on a copy of the program, and keeps the copy if nothing throws.
void CarryOut(State& state, Request& request, FunctionRef<std::string()> what,
              FunctionRef<void(Step&)> primitive) {
  std::shared_ptr<Program> next = MakePooled<Program>(*state);
  Step step(*next, what);
  const bool rechecks =
      request.races == Races::kPossible ||
      (request.races == Races::kUnderBoundLoops && request.site.owner->is_bound());
  if (request.site.stmt().Is<For>()) step.PointAt(request.site);
  try {
    primitive(step);
  } catch (const BuildError& error) {  // As when the key of an annotation would become a sum.
    step.Refuse(scheduling::WithoutSerials(error.what()));
  }
  const Program::Indices changed = next->TakeChanged();
  if (request.races != Races::kNone && state->has_given_kernels())
    scheduling::RequireSerialKernels(step, *state, request.site, changed);
  if (request.races != Races::kNone && next->may_cite_loops()) RequireLoopsInScope(step, changed);
  if (request.races == Races::kPossible) {
    for (const std::size_t nest : changed) {
      if (next->nest(nest).contents().may_compute_places)
        scheduling::RequireSafeDivisors(step, *state, next->nest(nest).stmt());
    }
  }
  if (rechecks) scheduling::RequireNoRaces(step, changed);
  next->Record(std::move(request.line));
  if (request.races != Races::kNone && next->is_delicate()) RequireWellFormed(step);
  state = std::move(next);
}

/// The same for `primitive(step, arguments...)`, whose result it returns.
template <class Result, class... Parameters, class... Arguments>
Result Carry(State& state, Request request, FunctionRef<std::string()> what,
             Result (*primitive)(Step&, Parameters...), const Arguments&... arguments) {
  if constexpr (std::is_void_v<Result>) {
    CarryOut(state, request, what, [&](Step& step) { primitive(step, arguments...); });
  } else {
    Result result;
    CarryOut(state, request, what, [&](Step& step) { result = primitive(step, arguments...); });
    return result;
  }
}

/// A step on a block. `wording` and the block's name complete "cannot ...".
template <class Primitive, class... Arguments>
auto OnBlock(State& state, const BlockRef& block, std::string line, Races races,
             const char* wording, Primitive primitive, const Arguments&... arguments) {
  const Site site = state->Find(block);
  return Carry(
      state, {std::move(line), site, races}, [&] { return fmt::format("{} {}", wording, block); },
      primitive, site, arguments...);
}

/// A step on a loop. `wording` has a place for its name.
template <class Primitive, class... Arguments>
auto OnLoop(State& state, const Located& at, std::string line, Races races,
            std::string_view wording, Primitive primitive, const Arguments&... arguments) {
  return Carry(
      state, {std::move(line), at.site, races},
      [&] { return fmt::format(fmt::runtime(wording), at.name()); }, primitive, at.site,
      arguments...);
}

LoopRef FuseAs(State& state, const char* verb, const IRSchedule::Loops& loops, const char* flag,
               bool is_flat) {
  const LocatedList list(*state, loops);
  const Var fused = Carry(
      state, {Line(verb, list.block, list.depths, flag), list.sites[0], Races::kPossible},
      [&] { return "fuse loops " + list.names(); }, scheduling::Fuse, list.sites, is_flat);
  return state->Handle(fused, list.block);
}

template <class Primitive, class... Flag>
void MoveBlock(State& state, const char* verb, const BlockRef& block, const LoopRef& loop,
               Primitive primitive, Flag... keep_unit_loops) {
  const Site site = state->Find(block);
  const Located at(*state, loop);
  Carry(
      state,
      {Line(verb, block, at.block, at.depth(), keep_unit_loops ? "keep_unit_loops" : "" ...),
       at.site, Races::kPossible},
      [&] { return fmt::format("compute {} at loop {}", block, at.name()); }, primitive, site,
      at.site, keep_unit_loops...);
}

std::size_t DepthAround(const Site& block, const Located& loop) {
  if (CommonDepth(block, loop.site) != loop.site.loops.size()) {
    throw ScheduleError(fmt::format("loop {} is not around block {}", loop.name(),
                                    scheduling::BlockName(block.stmt()).view()));
  }
  return loop.site.depth();
}

std::string AnnotateLine(const BlockRef& block, const std::string& key, const Attr& value) {
  const auto line = [&](const char* type, const auto& word) {
    return Line("annotate", block, key, type, word);
  };
  if (value.defined()) {
    if (const auto* flag = GetIf<bool>(value)) return line("bool", *flag ? "true" : "false");
    if (const auto* integer = GetIf<std::int64_t>(value)) return line("int", *integer);
    if (const auto* real = GetIf<double>(value)) return line("float", fmt::format("{}", *real));
    if (const auto* text = GetIf<std::string>(value)) return line("string", *text);
  }
  throw ScheduleError("an annotation is a bool, an integer, a float or a string");
}

}  // namespace

IRSchedule::IRSchedule(const Node& program, std::uint64_t seed)
    : program_(std::make_shared<Program>(program, seed)) {}

IRSchedule::Loops IRSchedule::Split(const LoopRef& loop, const Factors& factors) {
  const Located at(*program_, loop);
  Loops parts;
  parts.reserve(factors.size());
  for (const Var& var :
       OnLoop(program_, at, Line("split", at.block, at.depth(), factors), Races::kUnderBoundLoops,
              "split loop {}", scheduling::Split, factors)) {
    parts.push_back(program_->Handle(var, at.block));
  }
  return parts;
}

LoopRef IRSchedule::Fuse(const Loops& loops) { return FuseAs(program_, "fuse", loops, "", false); }

LoopRef IRSchedule::FlattenLoops(const Loops& loops, bool force) {
  return FuseAs(program_, "flatten_loops", loops, force ? "force" : "", true);
}

void IRSchedule::Reorder(const Loops& loops) {
  const LocatedList list(*program_, loops);
  Carry(
      program_, {Line("reorder", list.block, list.depths), list.sites[0], Races::kPossible},
      [&] { return "reorder loops to " + list.names(); }, scheduling::Reorder, list.sites);
}

IRSchedule::Loops IRSchedule::Tile(const Loops& loops, const Factors& sizes) {
  if (loops.size() != sizes.size())
    throw ScheduleError(
        fmt::format("cannot tile {} loops by {} sizes", loops.size(), sizes.size()));
  IRSchedule result = *this;
  Loops tiled(loops.size() * 2);
  for (std::size_t i = 0; i < loops.size(); ++i) {
    const Loops parts = result.Split(loops[i], {-1, sizes[i]});
    tiled[i] = parts[0];
    tiled[loops.size() + i] = parts[1];
  }
  result.Reorder(tiled);
  *this = std::move(result);
  return tiled;
}

LoopRef IRSchedule::AddUnitLoop(const BlockRef& block) {
  const Var var = OnBlock(program_, block, Line("add_unit_loop", block, "block"), Races::kNone,
                          "add a loop around", scheduling::AddUnitLoop);
  return program_->Handle(var, block);
}

LoopRef IRSchedule::AddUnitLoop(const LoopRef& loop) {
  const Located at(*program_, loop);
  const Var var = OnLoop(program_, at, Line("add_unit_loop", at.block, at.depth()), Races::kNone,
                         "add a loop around {}", scheduling::AddUnitLoop);
  return program_->Handle(var, at.block);
}

void IRSchedule::Parallel(const LoopRef& loop) {
  const Located at(*program_, loop);
  OnLoop(program_, at, Line("parallel", at.block, at.depth()), Races::kNone,
         "run loop {} in parallel", scheduling::SetKind, ForKind::kParallel, 0, Name());
}

void IRSchedule::Vectorize(const LoopRef& loop, int factor) {
  const Located at(*program_, loop);
  OnLoop(program_, at, Line("vectorize", at.block, at.depth(), factor), Races::kNone,
         "vectorize loop {}", scheduling::SetKind, ForKind::kVectorized, factor, Name());
}

void IRSchedule::Unroll(const LoopRef& loop) {
  const Located at(*program_, loop);
  OnLoop(program_, at, Line("unroll", at.block, at.depth()), Races::kNone, "unroll loop {}",
         scheduling::SetKind, ForKind::kUnrolled, 0, Name());
}

void IRSchedule::Bind(const LoopRef& loop, const std::string& thread_axis) {
  const Located at(*program_, loop);
  Carry(
      program_, {Line("bind", at.block, at.depth(), thread_axis), at.site, Races::kNone},
      [&] { return fmt::format("bind loop {} to {}", at.name(), thread_axis); },
      scheduling::SetKind, at.site, ForKind::kBound, 0, Name(thread_axis));
}

void IRSchedule::ComputeAt(const BlockRef& block, const LoopRef& loop, bool keep_unit_loops) {
  MoveBlock(program_, "compute_at", block, loop, scheduling::ComputeAt, keep_unit_loops);
}

void IRSchedule::ReverseComputeAt(const BlockRef& block, const LoopRef& loop,
                                  bool keep_unit_loops) {
  MoveBlock(program_, "reverse_compute_at", block, loop, scheduling::ReverseComputeAt,
            keep_unit_loops);
}

void IRSchedule::SimpleComputeAt(const BlockRef& block, const LoopRef& loop) {
  MoveBlock(program_, "simple_compute_at", block, loop, scheduling::SimpleComputeAt);
}

void IRSchedule::ComputeInline(const BlockRef& block) {
  OnBlock(program_, block, Line("compute_inline", block), Races::kPossible, "inline",
          scheduling::ComputeInline);
}

void IRSchedule::ReverseComputeInline(const BlockRef& block) {
  OnBlock(program_, block, Line("reverse_compute_inline", block), Races::kPossible,
          "fold into its producer the block", scheduling::ReverseComputeInline);
}

BlockRef IRSchedule::CacheRead(const BlockRef& block, int load, const std::string& scope) {
  return OnBlock(program_, block, Line("cache_read", block, load, scope), Races::kPossible,
                 "cache a read of", scheduling::CacheRead, load, scope);
}

BlockRef IRSchedule::CacheWrite(const BlockRef& block, int store, const std::string& scope) {
  return OnBlock(program_, block, Line("cache_write", block, store, scope), Races::kPossible,
                 "cache a write of", scheduling::CacheWrite, store, scope);
}

void IRSchedule::SetBuffer(const BlockRef& block, const std::string& scope, bool fixed) {
  OnBlock(program_, block, Line("set_buffer", block, scope, fixed ? "fixed" : ""), Races::kPossible,
          "set the buffer of", scheduling::SetBuffer, scope, fixed);
}

void IRSchedule::SyncThreads(const BlockRef& block, bool after) {
  OnBlock(program_, block, Line("sync_threads", block, "block", after ? "after" : "before"),
          Races::kUnderBoundLoops, "put a barrier next to", scheduling::SyncThreads, after);
}

void IRSchedule::SyncThreads(const LoopRef& loop, bool after) {
  const Located at(*program_, loop);
  OnLoop(program_, at, Line("sync_threads", at.block, at.depth(), after ? "after" : "before"),
         Races::kUnderBoundLoops, "put a barrier next to loop {}", scheduling::SyncThreads, after);
}

BlockRef IRSchedule::Rfactor(const LoopRef& loop, int axis) {
  return Rfactor(Located(*program_, loop).block, loop, axis);
}

BlockRef IRSchedule::Rfactor(const BlockRef& block, const LoopRef& loop, int axis) {
  const Site site = program_->Find(block);
  const Located at(*program_, loop);
  return Carry(
      program_, {Line("rfactor", block, at.depth(), axis), at.site, Races::kPossible},
      [&] { return fmt::format("rfactor loop {}", at.name()); }, scheduling::Rfactor, site,
      DepthAround(site, at), axis);
}

BlockRef IRSchedule::DecomposeReduction(const BlockRef& block, const LoopRef& loop) {
  const Site site = program_->Find(block);
  const Located at(*program_, loop);
  return Carry(
      program_, {Line("decompose_reduction", block, at.depth()), at.site, Races::kPossible},
      [&] { return fmt::format("move the init of {} out of loop {}", block, at.name()); },
      scheduling::DecomposeReduction, site, DepthAround(site, at));
}

void IRSchedule::Annotate(const BlockRef& block, const std::string& key, const Attr& value) {
  OnBlock(program_, block, AnnotateLine(block, key, value), Races::kNone, "annotate",
          scheduling::Annotate, key, value);
}

void IRSchedule::Unannotate(const BlockRef& block, const std::string& key) {
  OnBlock(program_, block, Line("unannotate", block, key), Races::kNone, "unannotate",
          scheduling::Unannotate, key);
}

IRSchedule::Factors IRSchedule::SamplePerfectTile(const LoopRef& loop, int count,
                                                  std::int64_t max_innermost) {
  const Located at(*program_, loop);
  return OnLoop(
      program_, at, Line("sample_perfect_tile", at.block, at.depth(), count, max_innermost),
      Races::kNone, "sample tiles of loop {}", scheduling::SamplePerfectTile, count, max_innermost);
}

}  // namespace cinn_ir
