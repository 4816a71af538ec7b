// One top-level statement of a schedule, what is known of it, and the places in it.
#pragma once

#include <cinn_ir/accesses.h>
#include <cinn_ir/effects.h>
#include <cinn_ir/pool_vector.h>

#include <memory>
#include <mutex>

#include "leaves.h"

namespace cinn_ir::scheduling {

/// What a nest holds, whatever the shape of its loops.
struct Contents {
  struct Entry {
    Name name;
    bool is_bare_store;
  };

  static std::uint64_t Bit(const Name& name) { return std::uint64_t{1} << (name.hash() & 63); }

  PoolVector<Entry> blocks;
  Leaves leaves;
  Effects effects;
  std::uint64_t mask = 0;  ///< The Bit of each of its blocks and buffers, to skip it quickly.
};

/// Immutable but for its caches, and shared by the copies of a schedule.
class Nest {
 public:
  /// `earlier` may have some of its leaves. `original` is what the user gave, for as long as no
  /// step has touched it.
  Nest(Stmt stmt, const Leaves& earlier, Stmt original = {});
  /// `stmt` has blocks of the same names as `model`, in their order, and the same effects.
  Nest(Stmt stmt, const Nest& model);

  const Stmt& stmt() const { return stmt_; }
  const Contents& contents() const { return *contents_; }
  const Effects& effects() const { return contents_->effects; }
  const Leaves& leaves() const { return contents_->leaves; }
  bool is_concurrent() const { return is_concurrent_; }
  bool is_bound() const { return is_bound_; }
  bool Touches(const Buffer& buffer) const;
  bool TouchesAny(const std::vector<Buffer>& buffers) const;

  /// As the user sees it.
  Stmt Plain() const;
  /// Collected once, however many steps and copies ask.
  std::shared_ptr<const Accesses> AccessesFrom(std::size_t first_order) const;

 private:
  void NoteKinds(const Stmt& stmt);

  Stmt stmt_;
  std::shared_ptr<const Contents> contents_;
  bool is_concurrent_ = false;
  bool is_bound_ = false;

  mutable std::mutex mutex_;
  mutable Stmt plain_;
  mutable std::shared_ptr<const Accesses> accesses_;
  mutable std::size_t first_order_ = 0;
};

/// Statements, each directly inside the one before. It does not own them.
class Way {
 public:
  const Stmt& operator[](std::size_t level) const { return *stmts_[level]; }
  std::size_t size() const { return stmts_.size(); }

 private:
  friend struct Site;
  PoolVector<const Stmt*> stmts_;
};

/// The way from a top-level statement down to a block, a store or a loop.
struct Site {
  /// Outside every nest.
  Site() = default;
  /// Not yet in the nest at `index`.
  Site(std::shared_ptr<const Nest> of, std::size_t index);

  const Stmt& stmt() const { return path[level()]; }
  std::size_t level() const { return path.size() - 1; }
  const For& loop(std::size_t depth) const { return *path[loops[depth]].As<For>(); }
  /// For the site of a loop.
  std::size_t depth() const { return loops.size() - 1; }
  const For& loop() const { return loop(depth()); }
  Site UpTo(std::size_t last) const;
  Site LoopAt(std::size_t at) const { return UpTo(loops[at]); }
  /// Those of the last statement.
  Effects effects() const;
  void CutTo(std::size_t last);

  /// Goes to each loop, block and bare store of the nest in turn, until `is_wanted` says to stay.
  bool Seek(FunctionRef<bool(const Site&)> is_wanted);

  std::shared_ptr<const Nest> owner;
  std::size_t nest = 0;
  Way path;
  PoolVector<std::size_t> loops;  ///< The levels of `path` that are loops, outermost first.

 private:
  bool SeekIn(const Stmt& stmt, bool in_block, FunctionRef<bool(const Site&)> is_wanted);
};

/// How many loops are on both ways.
std::size_t CommonDepth(const Site& a, const Site& b);

/// Whether the stores in `stmt` belong to it, and so have no names of their own.
bool OwnsStores(const Stmt& stmt);

}  // namespace cinn_ir::scheduling
