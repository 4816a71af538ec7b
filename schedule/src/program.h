// The state of a schedule: a function cut into its top-level statements, so that a step looks only
// at those that concern it.
//
// Two invariants keep the primitives short. Each loop has a variable of its own (see names.h), so
// nothing can be captured and the variable is the loop's identity. And no statement node occurs
// twice, so its address says where it is.
#pragma once

#include <cinn_ir/access_list.h>
#include <cinn_ir/ir_schedule.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "history.h"
#include "names.h"
#include "nest.h"

namespace cinn_ir::scheduling {

class Program {
 public:
  using Indices = PoolVector<std::size_t>;

  Program(const Node& root, std::uint64_t seed);
  LoweredFunc Export() const;

  std::size_t size() const { return nests_.size(); }
  const Nest& nest(std::size_t index) const { return *nests_[index]; }
  /// What holds everywhere in the function.
  const Simplifier& known() const { return *known_; }
  /// What holds just outside the statement at `level`.
  Simplifier KnownOutside(const Site& site, std::size_t level) const;
  /// What holds in the body of a loop. That includes that the loop is not empty.
  Simplifier KnownInside(const Site& loop) const;

  std::optional<Site> TryFind(const BlockRef& block) const;
  Site Find(const BlockRef& block) const;
  /// A loop, and a block inside it by which a trace can name it.
  Site Find(const LoopRef& loop, BlockRef* block = nullptr) const;
  /// The site of the loop with this variable, or of this very statement.
  Site Locate(const Node& target, std::size_t likely_nest) const;
  /// The blocks and bare stores in `stmt`, itself included, in program order.
  std::vector<Site> BlocksIn(std::size_t nest, const Stmt& stmt) const;
  BlockRef NameOf(const Site& block) const;
  /// `site`, if given, is that of `block`.
  LoopRef Handle(const Var& var, BlockRef block, std::shared_ptr<const Site> site = {}) const;
  LoopNames& loop_names() { return loop_names_; }

  /// The accesses of one nest, ordered after those of the nests before it.
  std::shared_ptr<const Accesses> AllAccessesIn(std::size_t index) const;
  AccessList AccessesIn(std::size_t index) const;
  /// The accesses of the nests that `wanted` picks.
  AccessList AccessesIn(FunctionRef<bool(std::size_t, const Nest&)> wanted) const;
  static std::size_t NestOf(const Access& access) { return access.order >> kOrderBits; }

  /// Replaces the statement at `level`, and drops the loops and guards that this leaves empty.
  /// Other sites go stale.
  void Replace(const Site& site, std::size_t level, const Stmt& stmt);
  void Replace(const Site& site, const Stmt& stmt) { Replace(site, site.level(), stmt); }
  /// The same, and quicker, if `stmt` has the same blocks in the same order and the same effects,
  /// and no loop inside it has a new kind.
  void Reshape(const Site& site, std::size_t level, const Stmt& stmt);
  /// Quicker still, if `changed` stands for the last statement and no name has to change. `edit`
  /// does the same to the nest as the user sees it, which spares naming all its loops again.
  void Retouch(const Site& site, const Stmt& changed, FunctionRef<Stmt(const Stmt&)> edit);
  void ReplaceNest(std::size_t index, const Stmt& stmt);
  void InsertNest(std::size_t index, const Stmt& stmt);
  /// Whether the function came with a nest that relies on its threads.
  bool has_given_kernels() const { return has_given_kernels_; }
  /// Whether this very nest is one of its own.
  bool Keeps(const Nest& nest) const;
  /// The nests that were made, other than by Retouch, since this was last called.
  Indices TakeChanged();

  /// Whether the caller, or the function's own clean-up, can see `buffer`.
  bool IsVisible(const Buffer& buffer) const;
  bool IsParameter(const Buffer& buffer) const;
  bool IsReadByCleanup(const Buffer& buffer) const;
  bool IsInitialized(const Buffer& buffer) const;
  bool IsTemporary(const Buffer& buffer) const;
  /// `wanted`, or that with a suffix if a buffer or a block has it.
  std::string FreshName(const std::string& wanted) const;
  void Declare(const Tensor& tensor);
  /// Drops the declaration of a view, or of a temporary buffer and all its views.
  void Undeclare(const Tensor& tensor);
  /// Whether any nest is or holds a Let or a declaration. No step adds one.
  bool has_declarations() const { return has_declarations_; }
  /// False if no loop is parallel, vectorized or bound.
  bool may_be_concurrent() const { return may_be_concurrent_; }
  /// Whether a loop may be named where nothing is evaluated, as in an annotation.
  bool may_cite_loops() const { return may_cite_loops_; }
  /// Whether the result of each step has to be verified; see admission.h.
  bool is_delicate() const { return is_delicate_; }
  const std::vector<Tensor>& views() const { return *views_; }

  void Record(std::string step);
  std::string Trace() const { return history_->Text(); }
  std::uint64_t Draw();

 private:
  static constexpr int kOrderBits = 32;
  /// A buffer that a step declared or dropped.
  struct BufferChange {
    Buffer buffer;
    bool is_declared;
  };

  /// The block or store that is number `ordinal` among those of this name.
  std::optional<Site> Named(const Name& name, std::size_t ordinal) const;
  Site Start(std::size_t nest) const { return {nests_[nest], nest}; }
  std::size_t Splice(std::size_t index, const Stmt& stmt);

  LoweredFunc func_;
  Ref<ScheduleBlock> root_;
  std::shared_ptr<const Simplifier> known_;
  std::shared_ptr<const std::vector<Tensor>> views_;
  PoolVector<BufferChange> buffers_;
  PoolVector<std::shared_ptr<const Nest>> nests_;
  PoolVector<const Nest*> changed_;
  std::shared_ptr<const History> history_;
  LoopNames loop_names_;
  std::uint64_t random_;
  bool has_declarations_ = false;
  bool has_given_kernels_ = false;
  bool may_be_concurrent_ = false;
  bool may_cite_loops_ = false;
  bool is_delicate_ = false;
};

}  // namespace cinn_ir::scheduling
