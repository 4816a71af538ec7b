// Every read and write of a statement, in terms of the loops around it.
#pragma once

#include <cinn_ir/func.h>
#include <cinn_ir/simplifier.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace cinn_ir {

/// A variable that runs over [begin, end).
struct LoopRange {
  Var var;
  Expr begin;
  Expr end;
  Ref<For> loop = {};  ///< Empty for an axis of a Reduce.
};

/// The iterations in which something runs. No two loops of one collection share a variable.
struct Domain {
  std::vector<LoopRange> loops;  ///< Outermost first.
  std::vector<Expr> guards;

  /// Tells `simplifier` of the first `depth` loops, and of the guards that use no other loop.
  void Enter(Simplifier& simplifier, std::size_t depth) const;
  /// Whether `expr` uses a loop at `depth` or deeper.
  bool Varies(const Expr& expr, std::size_t depth) const;
};

/// Block axes and Lets are replaced by their values. A value that cannot be followed becomes an
/// impure call, which no analysis takes to equal anything.
struct Access {
  Buffer buffer;  ///< Empty if it may be any buffer.
  /// The element in the buffer's own shape, whichever view was used. Nothing if it may be any.
  std::optional<std::vector<Expr>> element;
  bool is_write = false;
  std::shared_ptr<const Domain> domain;
  Node node;            ///< The Load, the Store, or what else has the effect.
  Stmt owner;           ///< The innermost block with axes around it, or else its own statement.
  Stmt statement = {};  ///< The innermost statement that holds it.
  /// For both accesses to X in `X[i] = X[i] op value`: that store. See MatchUpdate.
  Ref<Store> update = {};
  std::size_t order = 0;       ///< Its rank in one iteration of the loops around it.
  std::size_t born_depth = 0;  ///< How many of its loops are around the buffer's declaration.

  const std::vector<LoopRange>& loops() const { return domain->loops; }
  bool MayTouch(const Buffer& other) const { return !buffer.defined() || buffer.SameAs(other); }
};

struct Accesses {
  std::vector<Access> memory;    ///< In program order.
  std::vector<Access> barriers;  ///< Only their `domain`, `node` and `order` count.
};

/// Orders count from `first_order`.
Accesses CollectAccesses(const Stmt& stmt, std::size_t first_order = 0);

/// Whether the element of an access through `tensor` is just these indices, as it mostly is.
bool AreElementAsTheyStand(const Tensor& tensor, std::span<const Expr> indices);

/// Whether `stmt` is a block that owns the stores in it. A function's root block does not.
bool OwnsStores(const Stmt& stmt);

/// How many loops are around both.
inline std::size_t CommonDepth(const Access& a, const Access& b) {
  const std::size_t most = std::min(a.loops().size(), b.loops().size());
  if (a.domain == b.domain) return most;
  std::size_t depth = 0;
  while (depth < most && a.loops()[depth].var.SameAs(b.loops()[depth].var)) ++depth;
  return depth;
}

/// One step of a reduction: `X[i] = X[i] op term`, where nothing else in it reads X.
struct Update {
  Kind op;  ///< kAdd, kSub, kMul, kMin, kMax, kAnd or kOr.
  Expr accumulator;
  Expr term;
};
std::optional<Update> MatchUpdate(const Store& store);

}  // namespace cinn_ir
