// What running a piece of IR may do, by buffer. Declared read and write regions play no part.
#pragma once

#include <cinn_ir/func.h>
#include <cinn_ir/pool_vector.h>

namespace cinn_ir {

using BufferList = PoolVector<Buffer>;

struct Effects {
  BufferList reads;  ///< Each buffer once. One whose address is taken is in both lists.
  BufferList writes;
  bool reads_anything = false;   ///< Through a pointer or in a callee.
  bool writes_anything = false;  ///< The same, or any other side effect.
  bool is_random = false;
  bool has_barrier = false;

  bool MayRead(const Buffer& buffer) const;
  bool MayWrite(const Buffer& buffer) const;
  bool MayTouch(const Buffer& buffer) const { return MayRead(buffer) || MayWrite(buffer); }
  /// Adds what `node` itself does, apart from its children.
  void AddOwn(const Node& node);
  void Add(const Effects& other);
};

/// Linear in the number of distinct nodes.
Effects EffectsOf(const Node& node);

/// Whether the value of `expr` follows from its variables alone, and it has no effect.
bool IsPure(const Expr& expr);

/// Whether `node` is a call to `__syncthreads`, or a statement that is one.
bool IsBarrier(const Node& node);
Stmt MakeBarrier();

/// Whether a thread axis numbers the blocks of a grid, and not the threads of a block.
bool IsBlockAxis(const Name& thread_axis);
/// Whether it numbers the threads of a block, which barriers order. An unknown axis is neither.
inline bool IsThreadAxis(const Name& axis) { return !axis.empty() && !IsBlockAxis(axis); }
/// Null unless `node` is a bound loop.
const Name* ThreadAxisOf(const Node& node);
/// How many of a buffer there are under bound loops.
enum class Copies : std::uint8_t { kOne, kPerBlock, kPerThread };
/// By its scope, or if that is hidden by the name that CINN gives a cache.
Copies CopiesOf(const Buffer& buffer);
/// Whether it declares neither its shape nor its scope, as in a dump.
inline bool HidesScope(const Buffer& buffer) { return !buffer->shape && buffer->scope.empty(); }
/// Whether each iteration of a loop bound to `thread_axis` has its own copy of `buffer`.
bool IsPrivateTo(const Buffer& buffer, const Name& thread_axis);
/// Whether the iterations of such a loop may run at the same time.
constexpr bool IsConcurrent(ForKind kind) {
  return kind == ForKind::kParallel || kind == ForKind::kVectorized || kind == ForKind::kBound;
}

}  // namespace cinn_ir
