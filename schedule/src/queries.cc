// The methods of IRSchedule that change nothing.
#include <cinn_ir/ir_schedule.h>
#include <fmt/core.h>

#include <algorithm>

#include "edit.h"
#include "program.h"

namespace cinn_ir {
namespace {

using scheduling::Program;
using scheduling::Site;

std::vector<BlockRef> BlocksWhere(const Program& program, std::size_t first, std::size_t end,
                                  FunctionRef<bool(const Site&)> wanted) {
  std::vector<BlockRef> names;
  for (std::size_t nest = first; nest < end; ++nest) {
    for (const Site& site : program.BlocksIn(nest, program.nest(nest).stmt())) {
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
        const BufferList& written = (producers ? other : effects).writes;
        return std::any_of(written.begin(), written.end(), [&](const Buffer& buffer) {
          return (producers ? effects : other).MayRead(buffer);
        });
      });
}

LoopRef LoopAround(const Program& program, const std::shared_ptr<const Site>& site,
                   const BlockRef& block, int index) {
  if (index < 0 || index >= std::ssize(site->loops)) {
    throw ScheduleError(fmt::format("block {} has no loop {}: it has {}, counted from 0", block,
                                    index, site->loops.size()));
  }
  return program.Handle(site->loop(index).var, block, site);
}

}  // namespace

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
  const std::shared_ptr<const Site> site = MakePooled<Site>(program_->Find(block));
  Loops loops;
  loops.reserve(site->loops.size());
  for (std::size_t depth = 0; depth < site->loops.size(); ++depth)
    loops.push_back(program_->Handle(site->loop(depth).var, block, site));
  return loops;
}

IRSchedule::Loops IRSchedule::GetLoops(const BlockRef& block,
                                       const std::vector<int>& indices) const {
  const std::shared_ptr<const Site> site = MakePooled<Site>(program_->Find(block));
  Loops loops;
  loops.reserve(indices.size());
  for (const int index : indices) loops.push_back(LoopAround(*program_, site, block, index));
  return loops;
}

LoopRef IRSchedule::GetLoop(const BlockRef& block, int index) const {
  return LoopAround(*program_, MakePooled<Site>(program_->Find(block)), block, index);
}

Ref<For> IRSchedule::Get(const LoopRef& loop) const {
  const Site site = program_->Find(loop);
  const Stmt nest = site.owner->Plain();
  return Downcast<Ref<For>>(site.path.From(nest)[site.level()]);
}

}  // namespace cinn_ir
