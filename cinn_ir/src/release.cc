// Frees nodes at any depth, without allocating.
//
// A node goes back to the pool before its children, last child first. That is the reverse of how
// programs are built, so the next program gets its memory in order, and is quick to walk.
#include <cinn_ir/detail/dispatch.h>
#include <cinn_ir/stack.h>

#include <bit>

#include "intern.h"

namespace cinn_ir::detail {
namespace {

// When the stack is low, heavy nodes wait in a list, threaded through their now useless hashes.
constinit thread_local const Header* waiting = nullptr;
constinit thread_local bool draining = false;

template <class T>
[[gnu::noinline]] void DestroyAs(const Header* node) noexcept {
  const std::size_t prefix = node->Has(Header::kInterned) ? sizeof(InternedPrefix) : 0;
  T& fields = const_cast<T&>(node->Payload<T>());
  [[maybe_unused]] const T children = std::move(fields);
  fields.~T();  // NOLINT(bugprone-use-after-move)
  void* const memory = const_cast<char*>(reinterpret_cast<const char*>(node)) - prefix;
  prefix == 0 ? PoolFree(memory, sizeof(Header) + sizeof(T))
              : PoolFree(memory, prefix + sizeof(Header) + sizeof(T));
}

[[gnu::always_inline]] inline void Destroy(const Header* node) {
  using Destroyer = void (*)(const Header*) noexcept;
  static constexpr Destroyer kDestroyers[] = {
#define CINN_IR_ROW(kind, Struct, Base) DestroyAs<FieldsOf<Struct>>,
      CINN_IR_NODES(CINN_IR_ROW)
#undef CINN_IR_ROW
  };
  // A processor predicts a branch far better than the table.
  if (IsBinary(node->kind)) return DestroyAs<BinaryOp>(node);
  if (node->kind == Kind::kLoad) return DestroyAs<Load>(node);
  kDestroyers[static_cast<int>(node->kind)](node);
}

[[gnu::noinline]] void DestroyHeavy(const Header* node) {
  if (StackHasRoom()) return Destroy(node);
  const_cast<Header*>(node)->hash = std::bit_cast<std::uintptr_t>(waiting);
  waiting = node;
  if (draining) return;
  draining = true;
  while (waiting != nullptr) {
    Destroy(std::exchange(
        waiting, std::bit_cast<const Header*>(static_cast<std::uintptr_t>(waiting->hash))));
  }
  draining = false;
}

[[gnu::noinline]] void ReleaseShared(const Header* node) {
  if (node->refs.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  if (node->Has(Header::kInterned)) Unintern(node);
  node->heavy() ? DestroyHeavy(node) : Destroy(node);
}

}  // namespace

void Release(const Header* node) noexcept {
  // Only the intern table can hand out a node to which this is the last reference.
  if (node->Has(Header::kInterned) || node->refs.load(std::memory_order_acquire) != 1)
    return ReleaseShared(node);
  node->heavy() ? DestroyHeavy(node) : Destroy(node);
}

}  // namespace cinn_ir::detail
