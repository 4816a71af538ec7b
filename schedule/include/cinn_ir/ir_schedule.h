// Transforms the loops of a function without changing what it computes. docs/schedule.md shows
// each primitive with a before and an after.
#pragma once

#include <cinn_ir/error.h>
#include <cinn_ir/func.h>
#include <cinn_ir/source_text.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace cinn_ir {
namespace scheduling {
class History;
class Program;
struct Site;
}  // namespace scheduling

/// A step that was refused. The schedule is as it was before it.
class ScheduleError : public Error {
 public:
  using Error::Error;
};

/// A block's name. A store outside any block goes by its tensor's: `B`, then `B:1` for the second.
using BlockRef = std::string;

/// A loop of one schedule and its copies. It stays valid until a step replaces that loop.
class LoopRef {
 public:
  LoopRef() = default;
  friend bool operator==(const LoopRef& a, const LoopRef& b);

 private:
  friend class scheduling::Program;
  Var var_;
  BlockRef block_;  ///< Where to look first.
  std::shared_ptr<const scheduling::History> made_after_;
  /// Where that block was then, if it was looked up.
  std::shared_ptr<const scheduling::Site> block_site_;
};

/// A step may reassociate a reduction. One that might change the result in any other way throws
/// ScheduleError. Copying a schedule copies one pointer.
class IRSchedule {
 public:
  using Factors = std::vector<std::int64_t>;
  using Loops = std::vector<LoopRef>;

  /// Takes a function, a module of one, or statements. Throws VerifyError if it is ill-formed.
  explicit IRSchedule(const Node& program, std::uint64_t seed = 0);

  LoweredFunc func() const;
  /// The steps so far, one a line.
  std::string trace() const;
  /// Carries out a trace, all of it or none. Throws ParseError if a line is no step.
  void Replay(const SourceText& steps);
  void Replay(std::string_view steps) { Replay(SourceText::Copy("<steps>", steps)); }

  bool HasBlock(const BlockRef& block) const;
  BlockRef GetBlock(const BlockRef& block) const;
  std::vector<BlockRef> GetAllBlocks() const;
  /// The outermost blocks inside a block or a loop.
  std::vector<BlockRef> GetChildBlocks(const BlockRef& block) const;
  std::vector<BlockRef> GetChildBlocks(const LoopRef& loop) const;
  /// The earlier blocks that write a buffer that `block` reads.
  std::vector<BlockRef> GetProducers(const BlockRef& block) const;
  /// The later blocks that read a buffer that `block` writes.
  std::vector<BlockRef> GetConsumers(const BlockRef& block) const;
  /// Outermost first. Wherever a method takes an index of a loop, it is into this list.
  Loops GetLoops(const BlockRef& block) const;
  Loops GetLoops(const BlockRef& block, const std::vector<int>& indices) const;
  LoopRef GetLoop(const BlockRef& block, int index) const;
  /// The loop as it is now.
  Ref<For> Get(const LoopRef& loop) const;

  /// Factors go from outer to inner, and one may be -1. A tail is guarded.
  Loops Split(const LoopRef& loop, const Factors& factors);
  LoopRef Fuse(const Loops& loops);
  /// The listed loops fill their own places in this order. A statement between them, such as a
  /// reduction's init, gets loops of its own.
  void Reorder(const Loops& loops);
  /// Splits each loop by its size, and returns the outer loops and then the inner ones, so nested.
  Loops Tile(const Loops& loops, const Factors& sizes);
  LoopRef AddUnitLoop(const BlockRef& block);
  LoopRef AddUnitLoop(const LoopRef& loop);
  /// Fuse, under CINN's other name. Indices stay right whatever `force` says.
  LoopRef FlattenLoops(const Loops& loops, bool force = false);

  void Parallel(const LoopRef& loop);
  void Vectorize(const LoopRef& loop, int factor);
  void Unroll(const LoopRef& loop);
  void Bind(const LoopRef& loop, const std::string& thread_axis);

  /// Computes, in each iteration of `loop`, the part of `block` that is read there.
  void ComputeAt(const BlockRef& block, const LoopRef& loop, bool keep_unit_loops = false);
  /// Computes, in each iteration of `loop`, the part of `block` whose inputs were made there.
  void ReverseComputeAt(const BlockRef& block, const LoopRef& loop, bool keep_unit_loops = false);
  /// Merges the outer loops of `block` with `loop` and those around it, which have equal bounds.
  void SimpleComputeAt(const BlockRef& block, const LoopRef& loop);
  void ComputeInline(const BlockRef& block);
  /// Folds `block` into its producer, which keeps its name.
  void ReverseComputeInline(const BlockRef& block);

  /// Returns the block that fills the cache. `load` counts the block's loads from 0.
  BlockRef CacheRead(const BlockRef& block, int load, const std::string& scope);
  /// Returns the computing block's new name. The copy back takes the old one.
  BlockRef CacheWrite(const BlockRef& block, int store, const std::string& scope);
  /// `fixed` also shrinks the buffer to one element.
  void SetBuffer(const BlockRef& block, const std::string& scope, bool fixed = false);
  void SyncThreads(const BlockRef& block, bool after = true);
  void SyncThreads(const LoopRef& loop, bool after = true);

  /// Keeps one partial result for each iteration of `loop`, along `axis` of a new buffer. Returns
  /// the block that computes them.
  BlockRef Rfactor(const LoopRef& loop, int axis);
  BlockRef Rfactor(const BlockRef& block, const LoopRef& loop, int axis);
  /// Moves the init of the reduction `block` in front of `loop`, and returns it.
  BlockRef DecomposeReduction(const BlockRef& block, const LoopRef& loop);

  /// The value is a bool, an integer, a float or a string.
  void Annotate(const BlockRef& block, const std::string& key, const Attr& value);
  void Unannotate(const BlockRef& block, const std::string& key);
  /// `count` factors whose product is the loop's extent. They follow from the seed and the draws
  /// before.
  Factors SamplePerfectTile(const LoopRef& loop, int count, std::int64_t max_innermost);

  Loops Split(const BlockRef& block, int loop, const Factors& factors) {
    return Split(GetLoop(block, loop), factors);
  }
  LoopRef Fuse(const BlockRef& block, const std::vector<int>& loops) {
    return Fuse(GetLoops(block, loops));
  }
  void Reorder(const BlockRef& block, const std::vector<int>& loops) {
    Reorder(GetLoops(block, loops));
  }

 private:
  std::shared_ptr<const scheduling::Program> program_;
};

}  // namespace cinn_ir
