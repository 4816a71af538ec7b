// Turns handles into sites, records each step, and makes it all or nothing.
#include <cinn_ir/attr_value.h>
#include <cinn_ir/ir_schedule.h>
#include <fmt/format.h>

#include <algorithm>

#include "edit.h"
#include "names.h"
#include "primitives.h"
#include "trace.h"

namespace cinn_ir {
namespace {

using scheduling::Program;
using scheduling::Site;
using scheduling::Step;
using scheduling::Word;

/// A loop, and how a trace names it.
struct Located {
  Located(const Program& program, const LoopRef& loop)
      : site(program.Find(loop)), block(program.BlockIn(loop, site)) {}
  std::string Words() const { return fmt::format("{} {}", Word(block), site.depth()); }
  std::string_view name() const { return scheduling::Stem(site.loop().var); }

  Site site;
  BlockRef block;
};

/// Several loops around one block.
struct LocatedList {
  LocatedList(const Program& program, const IRSchedule::Loops& loops) {
    if (loops.empty()) throw ScheduleError("no loops are given");
    std::size_t deepest = 0;
    sites.reserve(loops.size());
    for (const LoopRef& loop : loops) {
      sites.push_back(program.Find(loop));
      depths.push_back(sites.back().depth());
      if (depths.back() > depths[deepest]) deepest = sites.size() - 1;
    }
    block = program.BlockIn(loops[deepest], sites[deepest]);
  }
  std::string Words() const { return fmt::format("{} {}", Word(block), fmt::join(depths, ",")); }
  std::string names() const {
    std::string text;
    for (const Site& site : sites)
      text.append(text.empty() ? "" : ", ").append(scheduling::Stem(site.loop().var));
    return text;
  }

  std::vector<Site> sites;
  std::vector<std::size_t> depths;
  BlockRef block;
};

/// What a step can do to the concurrent loops of the nests that it changes.
enum class Races : std::uint8_t { kNone, kUnderBoundLoops, kPossible };

struct Request {
  std::string line;  ///< For the trace.
  const Site& site;  ///< A refusal shows it, if it is a loop.
  Races races;
};

void Carry(Program& program, Request request, FunctionRef<std::string()> what,
           FunctionRef<void(Step&)> primitive) {
  Step step(program, what);
  const bool is_bound = program.nest(request.site.nest).is_bound;
  const bool rechecks =
      request.races == Races::kPossible || (request.races == Races::kUnderBoundLoops && is_bound);
  // A program whose threads rely on a barrier does not mean what its serial order does.
  if (request.races != Races::kNone) scheduling::RequireNoRaces(step, program.GivenKernels());
  if (request.site.stmt().Is<For>()) step.PointAt(request.site);
  primitive(step);
  const std::vector<std::size_t> changed = program.TakeChanged();
  if (rechecks) scheduling::RequireNoRaces(step, changed);
  program.Record(std::move(request.line));
}

std::size_t DepthAround(const Site& block, const Located& loop) {
  if (CommonDepth(block, loop.site) != loop.site.loops.size()) {
    throw ScheduleError(fmt::format("loop {} is not around block {}", loop.name(),
                                    scheduling::BlockName(block.stmt()).view()));
  }
  return loop.site.depth();
}

void SetKind(Program& program, const LoopRef& loop, std::string_view verb, std::string_view wording,
             ForKind kind, int factor = 0, const std::string& axis = {}) {
  const Located at(program, loop);
  std::string line = fmt::format("{} {}", verb, at.Words());
  if (kind == ForKind::kVectorized) line += fmt::format(" {}", factor);
  if (kind == ForKind::kBound) line += " " + Word(axis);
  Carry(
      program, {std::move(line), at.site, Races::kNone},
      [&] { return fmt::format(fmt::runtime(wording), at.name(), axis); },
      [&](Step& step) { scheduling::SetKind(step, at.site, kind, factor, axis); });
}

Var Fuse(Program& program, const LocatedList& list, std::string line, bool is_flat) {
  Var fused;
  Carry(
      program, {std::move(line), list.sites[0], Races::kPossible},
      [&] { return "fuse loops " + list.names(); },
      [&](Step& step) { fused = scheduling::Fuse(step, list.sites, is_flat); });
  return fused;
}

void MoveBlock(Program& program, std::string_view verb, const BlockRef& block, const LoopRef& loop,
               bool keep_unit_loops, FunctionRef<void(Step&, const Site&, const Site&)> move) {
  const Site site = program.Find(block);
  const Located at(program, loop);
  Carry(
      program,
      {fmt::format("{} {} {}{}", verb, Word(block), at.Words(),
                   keep_unit_loops ? " keep_unit_loops" : ""),
       at.site, Races::kPossible},
      [&] { return fmt::format("compute {} at loop {}", block, at.name()); },
      [&](Step& step) { move(step, site, at.site); });
}

void OnBlock(Program& program, std::string_view verb, const BlockRef& block,
             const std::string& rest, Races races, std::string_view wording,
             FunctionRef<void(Step&, const Site&)> primitive) {
  const Site site = program.Find(block);
  Carry(
      program,
      {fmt::format("{} {}{}{}", verb, Word(block), rest.empty() ? "" : " ", rest), site, races},
      [&] { return fmt::format("{} {}", wording, block); },
      [&](Step& step) { primitive(step, site); });
}

void SetAttrs(Step& step, const Site& site, FunctionRef<AttrMap(const AttrMap&)> change) {
  const auto* realize = site.stmt().As<ScheduleBlockRealize>();
  ScheduleBlock block = realize != nullptr
                            ? *realize->block
                            : ScheduleBlock{scheduling::BlockName(site.stmt()), {}, site.stmt()};
  block.attrs = change(block.attrs);
  step.program.Replace(
      site, Make(ScheduleBlockRealize{realize != nullptr ? realize->values : List<Expr>(),
                                      Make(std::move(block))}));
}

std::string AttrWords(const Attr& value) {
  if (value.defined()) {
    if (const auto* flag = GetIf<bool>(value)) return fmt::format("bool {}", *flag);
    if (const auto* integer = GetIf<std::int64_t>(value)) return fmt::format("int {}", *integer);
    if (const auto* real = GetIf<double>(value)) return fmt::format("float {}", *real);
    if (const auto* text = GetIf<std::string>(value)) return "string " + Word(*text);
  }
  throw ScheduleError("an annotation is a bool, an integer, a float or a string");
}

std::vector<BlockRef> BlocksWhere(const Program& program, std::size_t first, std::size_t end,
                                  FunctionRef<bool(const Site&)> wanted) {
  std::vector<BlockRef> names;
  for (std::size_t nest = first; nest < end; ++nest) {
    for (const Site& site : program.BlocksIn(nest, program.nest(nest).stmt)) {
      if (wanted(site)) names.push_back(program.NameOf(site));
    }
  }
  return names;
}

/// Whether the block at `site` is inside `parent`, with no block between. An empty one is the root.
bool IsChild(const Site& site, const Stmt& parent) {
  for (std::size_t level = site.level(); level-- > 0;) {
    if (site.path[level].SameAs(parent)) return true;
    if (site.path[level].Is<ScheduleBlockRealize>()) return false;
  }
  return !parent.defined();
}

std::vector<BlockRef> Neighbours(const Program& program, const BlockRef& block, bool producers) {
  const Site own = program.Find(block);
  const Effects effects = EffectsOf(own.stmt());
  bool is_before = true;
  return BlocksWhere(
      program, producers ? 0 : own.nest, producers ? own.nest + 1 : program.size(),
      [&](const Site& site) {
        if (site.stmt().SameAs(own.stmt())) is_before = false;
        if (is_before != producers || scheduling::Contains(site.stmt(), own.stmt()) ||
            scheduling::Contains(own.stmt(), site.stmt()))
          return false;
        const Effects other = EffectsOf(site.stmt());
        const std::vector<Buffer>& written = (producers ? other : effects).writes;
        return std::any_of(written.begin(), written.end(), [&](const Buffer& buffer) {
          return (producers ? effects : other).MayRead(buffer);
        });
      });
}

}  // namespace

IRSchedule::IRSchedule(const Node& program, std::uint64_t seed)
    : program_(std::make_shared<Program>(program, seed)) {}

void IRSchedule::Apply(FunctionRef<void(Program&)> step) {
  auto next = std::make_shared<Program>(*program_);
  step(*next);
  program_ = std::move(next);
}

LoweredFunc IRSchedule::func() const { return program_->Export(); }

std::string IRSchedule::trace() const { return program_->Trace(); }

bool IRSchedule::HasBlock(const BlockRef& block) const {
  return program_->TryFind(block).has_value();
}

BlockRef IRSchedule::GetBlock(const BlockRef& block) const {
  return program_->NameOf(program_->Find(block));
}

std::vector<BlockRef> IRSchedule::GetAllBlocks() const {
  return BlocksWhere(*program_, 0, program_->size(), [](const Site&) { return true; });
}

std::vector<BlockRef> IRSchedule::GetChildBlocks(const BlockRef& block) const {
  const Stmt parent = block == "root" && !HasBlock(block) ? Stmt() : program_->Find(block).stmt();
  return BlocksWhere(*program_, 0, program_->size(),
                     [&](const Site& site) { return IsChild(site, parent); });
}

std::vector<BlockRef> IRSchedule::GetChildBlocks(const LoopRef& loop) const {
  const Site parent = program_->Find(loop);
  return BlocksWhere(*program_, parent.nest, parent.nest + 1,
                     [&](const Site& site) { return IsChild(site, parent.stmt()); });
}

std::vector<BlockRef> IRSchedule::GetProducers(const BlockRef& block) const {
  return Neighbours(*program_, block, true);
}

std::vector<BlockRef> IRSchedule::GetConsumers(const BlockRef& block) const {
  return Neighbours(*program_, block, false);
}

IRSchedule::Loops IRSchedule::GetLoops(const BlockRef& block) const {
  const Site site = program_->Find(block);
  Loops loops;
  loops.reserve(site.loops.size());
  for (std::size_t depth = 0; depth < site.loops.size(); ++depth)
    loops.push_back(Program::Handle(site.loop(depth).var, block));
  return loops;
}

IRSchedule::Loops IRSchedule::GetLoops(const BlockRef& block,
                                       const std::vector<int>& indices) const {
  const Loops all = GetLoops(block);
  Loops loops;
  for (const int index : indices) {
    if (index < 0 || index >= std::ssize(all)) {
      throw ScheduleError(fmt::format("block {} has no loop {}: it has {}, counted from 0", block,
                                      index, all.size()));
    }
    loops.push_back(all[index]);
  }
  return loops;
}

LoopRef IRSchedule::GetLoop(const BlockRef& block, int index) const {
  return GetLoops(block, {index})[0];
}

Ref<For> IRSchedule::Get(const LoopRef& loop) const {
  return Downcast<Ref<For>>(scheduling::WithPlainNames(program_->Find(loop).stmt()));
}

IRSchedule::Loops IRSchedule::Split(const LoopRef& loop, const Factors& factors) {
  Loops parts;
  Apply([&](Program& program) {
    const Located at(program, loop);
    Carry(
        program,
        {fmt::format("split {} {}", at.Words(), fmt::join(factors, ",")), at.site,
         Races::kUnderBoundLoops},
        [&] { return fmt::format("split loop {}", at.name()); },
        [&](Step& step) {
          for (const Var& var : scheduling::Split(step, at.site, factors))
            parts.push_back(Program::Handle(var, at.block));
        });
  });
  return parts;
}

LoopRef IRSchedule::Fuse(const Loops& loops) {
  LoopRef fused;
  Apply([&](Program& program) {
    const LocatedList list(program, loops);
    fused =
        Program::Handle(cinn_ir::Fuse(program, list, "fuse " + list.Words(), false), list.block);
  });
  return fused;
}

LoopRef IRSchedule::FlattenLoops(const Loops& loops, bool force) {
  LoopRef fused;
  Apply([&](Program& program) {
    const LocatedList list(program, loops);
    const std::string line = "flatten_loops " + list.Words() + (force ? " force" : "");
    fused = Program::Handle(cinn_ir::Fuse(program, list, line, true), list.block);
  });
  return fused;
}

void IRSchedule::Reorder(const Loops& loops) {
  Apply([&](Program& program) {
    const LocatedList list(program, loops);
    Carry(
        program, {"reorder " + list.Words(), list.sites[0], Races::kPossible},
        [&] { return "reorder loops to " + list.names(); },
        [&](Step& step) { scheduling::Reorder(step, list.sites); });
  });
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
  Var var;
  Apply([&](Program& program) {
    OnBlock(program, "add_unit_loop", block, "block", Races::kNone, "add a loop around",
            [&](Step& step, const Site& site) { var = scheduling::AddUnitLoop(step, site); });
  });
  return Program::Handle(var, block);
}

LoopRef IRSchedule::AddUnitLoop(const LoopRef& loop) {
  LoopRef unit;
  Apply([&](Program& program) {
    const Located at(program, loop);
    Carry(
        program, {"add_unit_loop " + at.Words(), at.site, Races::kNone},
        [&] { return fmt::format("add a loop around {}", at.name()); },
        [&](Step& step) {
          unit = Program::Handle(scheduling::AddUnitLoop(step, at.site), at.block);
        });
  });
  return unit;
}

void IRSchedule::Parallel(const LoopRef& loop) {
  Apply([&](Program& program) {
    SetKind(program, loop, "parallel", "run loop {0} in parallel", ForKind::kParallel);
  });
}

void IRSchedule::Vectorize(const LoopRef& loop, int factor) {
  Apply([&](Program& program) {
    SetKind(program, loop, "vectorize", "vectorize loop {0}", ForKind::kVectorized, factor);
  });
}

void IRSchedule::Unroll(const LoopRef& loop) {
  Apply([&](Program& program) {
    SetKind(program, loop, "unroll", "unroll loop {0}", ForKind::kUnrolled);
  });
}

void IRSchedule::Bind(const LoopRef& loop, const std::string& thread_axis) {
  Apply([&](Program& program) {
    SetKind(program, loop, "bind", "bind loop {0} to {1}", ForKind::kBound, 0, thread_axis);
  });
}

void IRSchedule::ComputeAt(const BlockRef& block, const LoopRef& loop, bool keep_unit_loops) {
  Apply([&](Program& program) {
    MoveBlock(program, "compute_at", block, loop, keep_unit_loops,
              [&](Step& step, const Site& from, const Site& to) {
                scheduling::ComputeAt(step, from, to, keep_unit_loops);
              });
  });
}

void IRSchedule::ReverseComputeAt(const BlockRef& block, const LoopRef& loop,
                                  bool keep_unit_loops) {
  Apply([&](Program& program) {
    MoveBlock(program, "reverse_compute_at", block, loop, keep_unit_loops,
              [&](Step& step, const Site& from, const Site& to) {
                scheduling::ReverseComputeAt(step, from, to, keep_unit_loops);
              });
  });
}

void IRSchedule::SimpleComputeAt(const BlockRef& block, const LoopRef& loop) {
  Apply([&](Program& program) {
    MoveBlock(program, "simple_compute_at", block, loop, false,
              [](Step& step, const Site& from, const Site& to) {
                scheduling::SimpleComputeAt(step, from, to);
              });
  });
}

void IRSchedule::ComputeInline(const BlockRef& block) {
  Apply([&](Program& program) {
    OnBlock(program, "compute_inline", block, "", Races::kPossible, "inline",
            [](Step& step, const Site& site) { scheduling::ComputeInline(step, site); });
  });
}

void IRSchedule::ReverseComputeInline(const BlockRef& block) {
  Apply([&](Program& program) {
    OnBlock(program, "reverse_compute_inline", block, "", Races::kPossible,
            "fold into its producer the block",
            [](Step& step, const Site& site) { scheduling::ReverseComputeInline(step, site); });
  });
}

BlockRef IRSchedule::CacheRead(const BlockRef& block, int load, const std::string& scope) {
  BlockRef cache;
  Apply([&](Program& program) {
    OnBlock(program, "cache_read", block, fmt::format("{} {}", load, scope), Races::kPossible,
            "cache a read of", [&](Step& step, const Site& site) {
              cache = scheduling::CacheRead(step, site, load, scope);
            });
  });
  return cache;
}

BlockRef IRSchedule::CacheWrite(const BlockRef& block, int store, const std::string& scope) {
  BlockRef cache;
  Apply([&](Program& program) {
    OnBlock(program, "cache_write", block, fmt::format("{} {}", store, scope), Races::kPossible,
            "cache a write of", [&](Step& step, const Site& site) {
              cache = scheduling::CacheWrite(step, site, store, scope);
            });
  });
  return cache;
}

void IRSchedule::SetBuffer(const BlockRef& block, const std::string& scope, bool fixed) {
  Apply([&](Program& program) {
    OnBlock(program, "set_buffer", block, scope + (fixed ? " fixed" : ""), Races::kPossible,
            "set the buffer of",
            [&](Step& step, const Site& site) { scheduling::SetBuffer(step, site, scope, fixed); });
  });
}

void IRSchedule::SyncThreads(const BlockRef& block, bool after) {
  Apply([&](Program& program) {
    OnBlock(program, "sync_threads", block, after ? "block after" : "block before",
            Races::kUnderBoundLoops, "put a barrier next to",
            [&](Step& step, const Site& site) { scheduling::SyncThreads(step, site, after); });
  });
}

void IRSchedule::SyncThreads(const LoopRef& loop, bool after) {
  Apply([&](Program& program) {
    const Located at(program, loop);
    Carry(
        program,
        {fmt::format("sync_threads {} {}", at.Words(), after ? "after" : "before"), at.site,
         Races::kUnderBoundLoops},
        [&] { return fmt::format("put a barrier next to loop {}", at.name()); },
        [&](Step& step) { scheduling::SyncThreads(step, at.site, after); });
  });
}

BlockRef IRSchedule::Rfactor(const LoopRef& loop, int axis) {
  return Rfactor(Located(*program_, loop).block, loop, axis);
}

BlockRef IRSchedule::Rfactor(const BlockRef& block, const LoopRef& loop, int axis) {
  BlockRef partials;
  Apply([&](Program& program) {
    const Site site = program.Find(block);
    const Located at(program, loop);
    const std::size_t depth = DepthAround(site, at);
    Carry(
        program,
        {fmt::format("rfactor {} {} {}", Word(block), depth, axis), at.site, Races::kPossible},
        [&] { return fmt::format("rfactor loop {}", at.name()); },
        [&](Step& step) { partials = scheduling::Rfactor(step, site, depth, axis); });
  });
  return partials;
}

BlockRef IRSchedule::DecomposeReduction(const BlockRef& block, const LoopRef& loop) {
  BlockRef init;
  Apply([&](Program& program) {
    const Site site = program.Find(block);
    const Located at(program, loop);
    const std::size_t depth = DepthAround(site, at);
    Carry(
        program,
        {fmt::format("decompose_reduction {} {}", Word(block), depth), at.site, Races::kPossible},
        [&] { return fmt::format("move the init of {} out of loop {}", block, at.name()); },
        [&](Step& step) { init = scheduling::DecomposeReduction(step, site, depth); });
  });
  return init;
}

void IRSchedule::Annotate(const BlockRef& block, const std::string& key, const Attr& value) {
  Apply([&](Program& program) {
    OnBlock(program, "annotate", block, Word(key) + " " + AttrWords(value), Races::kNone,
            "annotate", [&](Step& step, const Site& site) {
              SetAttrs(step, site, [&](const AttrMap& attrs) { return attrs.With(key, value); });
            });
  });
}

void IRSchedule::Unannotate(const BlockRef& block, const std::string& key) {
  Apply([&](Program& program) {
    OnBlock(program, "unannotate", block, Word(key), Races::kNone, "unannotate",
            [&](Step& step, const Site& site) {
              SetAttrs(step, site, [&](const AttrMap& attrs) {
                if (attrs.Find(key) == nullptr) step.Refuse("it has no annotation " + Word(key));
                return attrs.Without(key);
              });
            });
  });
}

IRSchedule::Factors IRSchedule::SamplePerfectTile(const LoopRef& loop, int count,
                                                  std::int64_t max_innermost) {
  Factors factors;
  Apply([&](Program& program) {
    const Located at(program, loop);
    Carry(
        program,
        {fmt::format("sample_perfect_tile {} {} {}", at.Words(), count, max_innermost), at.site,
         Races::kNone},
        [&] { return fmt::format("sample tiles of loop {}", at.name()); },
        [&](Step& step) {
          factors = scheduling::SamplePerfectTile(step, at.site, count, max_innermost);
        });
  });
  return factors;
}

}  // namespace cinn_ir
