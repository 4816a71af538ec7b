// The state of a schedule: a function cut into its top-level statements, so that a step looks only
// at those that concern it.
//
// Two invariants keep the primitives short. Each loop has a variable of its own (see names.h), so
// nothing can be captured and the variable is the loop's identity. And no statement node occurs
// twice, so its address says where it is.
#pragma once

#include <cinn_ir/accesses.h>
#include <cinn_ir/effects.h>
#include <cinn_ir/ir_schedule.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace cinn_ir::scheduling {

/// The way from a top-level statement down to a block, a store or a loop.
struct Site {
  std::size_t nest = 0;
  std::vector<Stmt> path;
  std::vector<std::size_t> loops;  ///< The levels of `path` that are loops, outermost first.

  const Stmt& stmt() const { return path.back(); }
  std::size_t level() const { return path.size() - 1; }
  const For& loop(std::size_t depth) const { return *path[loops[depth]].As<For>(); }
  /// For the site of a loop.
  std::size_t depth() const { return loops.size() - 1; }
  const For& loop() const { return loop(depth()); }
  Site UpTo(std::size_t last) const;
  Site LoopAt(std::size_t at) const { return UpTo(loops[at]); }
};

/// How many loops are on both ways.
std::size_t CommonDepth(const Site& a, const Site& b);

struct Nest {
  Stmt stmt;
  Stmt original;  ///< What the user gave, for as long as no step has touched it.
  std::vector<Name> blocks;
  Effects effects;
  std::uint64_t mask = 0;  ///< A bit for each of its blocks and buffers, to skip it quickly.
  bool is_concurrent = false;
  bool is_bound = false;
};

class Program {
 public:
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
  Site Find(const LoopRef& loop) const;
  /// The site of the loop with this variable, or of this very statement.
  Site Locate(const Node& target, std::size_t likely_nest) const;
  /// The blocks and bare stores in `stmt`, itself included, in program order.
  std::vector<Site> BlocksIn(std::size_t nest, const Stmt& stmt) const;
  BlockRef NameOf(const Site& block) const;
  /// A block inside `loop`, by which a trace can name it.
  BlockRef BlockIn(const LoopRef& loop, const Site& site) const;
  static LoopRef Handle(const Var& var, BlockRef block);

  /// The accesses of one nest, ordered after those of the nests before it.
  Accesses AccessesIn(std::size_t index) const;
  /// The accesses of the nests that `wanted` picks.
  std::vector<Access> AccessesIn(FunctionRef<bool(std::size_t, const Nest&)> wanted) const;
  static std::size_t NestOf(const Access& access) { return access.order >> kOrderBits; }
  static bool Touches(const Nest& nest, const Buffer& buffer);

  /// Replaces the statement at `level`, and drops the loops and guards that this leaves empty.
  /// Other sites go stale.
  void Replace(const Site& site, std::size_t level, const Stmt& stmt);
  void Replace(const Site& site, const Stmt& stmt) { Replace(site, site.level(), stmt); }
  void ReplaceNest(std::size_t index, const Stmt& stmt);
  void InsertNest(std::size_t index, const Stmt& stmt);
  /// The nests that have a bound loop and a barrier, if the function came with such a nest.
  std::vector<std::size_t> GivenKernels() const;
  /// The nests that were made since this was last called.
  std::vector<std::size_t> TakeChanged();

  /// Whether the caller, or the function's own clean-up, can see `buffer`.
  bool IsVisible(const Buffer& buffer) const;
  bool IsInitialized(const Buffer& buffer) const;
  bool IsTemporary(const Buffer& buffer) const;
  /// `wanted`, or that with a suffix if a buffer or a block has it.
  std::string FreshName(const std::string& wanted) const;
  void Declare(const Tensor& tensor);
  /// Drops the declaration of a view, or of a temporary buffer and all its views.
  void Undeclare(const Tensor& tensor);
  /// Whether any nest is or holds a Let or a declaration. No step adds one.
  bool has_declarations() const { return has_declarations_; }
  const std::vector<Tensor>& views() const { return *views_; }

  void Record(std::string step);
  std::string Trace() const;
  std::uint64_t Draw();

 private:
  static constexpr int kOrderBits = 32;
  struct Line;
  /// A buffer that a step declared or dropped.
  struct BufferChange {
    Buffer buffer;
    bool is_declared;
  };

  std::vector<Site> Named(const Name& name) const;
  std::size_t Splice(std::size_t index, const Stmt& stmt);

  LoweredFunc func_;
  Ref<ScheduleBlock> root_;
  std::shared_ptr<const Simplifier> known_;
  std::shared_ptr<const std::vector<Tensor>> views_;
  std::vector<BufferChange> buffers_;
  std::vector<std::shared_ptr<const Nest>> nests_;
  std::vector<const Nest*> changed_;
  std::shared_ptr<Line> last_step_;
  std::uint64_t random_;
  bool has_declarations_ = false;
  bool has_given_kernels_ = false;
};

}  // namespace cinn_ir::scheduling
