// One top-level statement of a schedule, what is known of it, and the places in it.
#pragma once

#include <cinn_ir/accesses.h>
#include <cinn_ir/effects.h>
#include <cinn_ir/pool_vector.h>

#include <memory>
#include <mutex>

#include "edit.h"
#include "leaves.h"
#include "names.h"

namespace cinn_ir::scheduling {

inline bool IsScoped(const Buffer& buffer) {
  return !buffer->scope.empty() || buffer->memory_type != MemoryType::kAuto ||
         (HidesScope(buffer) && CopiesOf(buffer) != Copies::kOne);
}

/// What a nest holds, whatever the shape of its loops.
struct Contents {
  struct Entry {
    Name name;
    bool is_bare_store;
  };

  static std::uint64_t Bit(const Name& name) { return NameBit(name.header()); }

  PoolVector<Entry> blocks;
  Leaves leaves;
  Effects effects;
  /// False if it is only loops and guards around leaves, and only those have effects.
  bool is_intricate = false;
  /// False if it is only leaves, and each bound, guard and axis value is a literal or a variable.
  bool may_compute_places = false;
  std::uint64_t mask = 0;  ///< The Bit of each of its blocks and buffers, to skip it quickly.
};

/// Whether any loop of a nest is of such a kind.
struct LoopKinds {
  void Add(ForKind kind) {
    is_concurrent |= IsConcurrent(kind);
    is_bound |= kind == ForKind::kBound;
  }

  bool is_concurrent = false;
  bool is_bound = false;
};

/// Immutable but for its caches, and shared by the copies of a schedule.
class Nest {
 public:
  /// `earlier` may have some of its leaves. `original` is what the user gave, for as long as no
  /// step has touched it.
  Nest(Stmt stmt, const Leaves& earlier, Stmt original = {});
  /// `stmt` has the blocks of `model`, in their order, and the same effects. No loop but `changed`
  /// has a new kind. `plain` is `stmt` as the user sees it, if that is known.
  Nest(Stmt stmt, const Nest& model, const Stmt& changed, Stmt plain = {});

  const Stmt& stmt() const { return stmt_; }
  const Contents& contents() const { return *contents_; }
  const Effects& effects() const { return contents_->effects; }
  const Leaves& leaves() const { return contents_->leaves; }
  bool is_concurrent() const { return kinds_.is_concurrent; }
  bool is_bound() const { return kinds_.is_bound; }
  /// Whether its threads may do what its serial order does not: it has a barrier or own copies.
  bool ReliesOnThreads() const;
  bool Touches(const Buffer& buffer) const;
  bool TouchesAny(const BufferList& buffers) const;

  /// As the user sees it.
  Stmt Plain() const;
  /// The same if it has been built, and else an empty handle.
  Stmt KnownPlain() const;
  /// Collected once, however many steps and copies ask.
  std::shared_ptr<const Accesses> AccessesFrom(std::size_t first_order) const;

 private:
  Stmt stmt_;
  std::shared_ptr<const Contents> contents_;
  LoopKinds kinds_;
  Stmt given_plain_;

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
  /// The same turns from `top`, which differs from this way's first statement only in names.
  Way From(const Stmt& top) const;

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
  /// How many loops are around the statement at this level.
  std::size_t DepthAt(std::size_t at) const {
    return std::lower_bound(loops.begin(), loops.end(), at) - loops.begin();
  }
  Site UpTo(std::size_t last) const;
  Site LoopAt(std::size_t at) const { return UpTo(loops[at]); }
  /// Those of the last statement.
  Effects effects() const;
  void CutTo(std::size_t last);

  /// Goes to each loop, block and bare store of the nest in turn, until `is_wanted` says to stay.
  template <class Test>
  bool Seek(const Test& is_wanted) {
    return SeekIn(owner->stmt(), false, is_wanted);
  }

  std::shared_ptr<const Nest> owner;
  std::size_t nest = 0;
  Way path;
  PoolVector<std::size_t> loops;  ///< The levels of `path` that are loops, outermost first.

 private:
  template <class Test>
  bool SeekIn(const Stmt& stmt, bool in_block, const Test& is_wanted);
};

/// How many loops are on both ways.
std::size_t CommonDepth(const Site& a, const Site& b);

template <class Test>
bool Site::SeekIn(const Stmt& stmt, bool in_block, const Test& is_wanted) {
  const std::size_t levels = path.size();
  const std::size_t depth = loops.size();
  const Stmt* at = &stmt;
  for (;;) {
    if (at->Is<For>()) loops.push_back(path.size());
    path.stmts_.push_back(at);
    if (at->Is<For>() && is_wanted(*this)) return true;
    const Stmt* inner = OnlyInner(*at);
    if (inner == nullptr) break;
    at = inner;
  }
  const bool is_block = at->Is<ScheduleBlockRealize>();
  if ((is_block || (at->Is<Store>() && !in_block)) && is_wanted(*this)) return true;
  in_block = in_block || (is_block && OwnsStores(*at));
  const auto seek = [&](const Stmt& inner) { return SeekIn(inner, in_block, is_wanted); };
  if (WithStack([&] { return AnyBody(*at, seek); })) return true;
  path.stmts_.resize(levels);
  loops.resize(depth);
  return false;
}

}  // namespace cinn_ir::scheduling
