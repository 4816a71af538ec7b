// Frees nodes without deep recursion, and without allocating.
#include <cinn_ir/detail/dispatch.h>

#include <bit>

#include "intern.h"

namespace cinn_ir::detail {
namespace {

// Heavy nodes wait their turn in a list, which is threaded through their now useless hashes.
constinit thread_local const Header* waiting = nullptr;
constinit thread_local bool draining = false;

[[gnu::always_inline]] inline void Destroy(const Header* node) {
  const std::size_t prefix = node->Has(Header::kInterned) ? sizeof(InternedPrefix) : 0;
  Dispatch(node, [&]<class T>(const T& fields) {
    fields.~T();
    PoolFree(const_cast<char*>(reinterpret_cast<const char*>(node)) - prefix,
             prefix + sizeof(Header) + sizeof(T));
  });
}

[[gnu::noinline]] void DestroyHeavy(const Header* node) {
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

}  // namespace

void Release(const Header* node) noexcept {
  // Only the intern table can hand out a node to which this is the last reference.
  const bool interned = node->Has(Header::kInterned);
  if (interned || node->refs.load(std::memory_order_acquire) != 1) {
    if (node->refs.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
    if (interned) Unintern(node);
  }
  if (node->heavy()) {
    DestroyHeavy(node);
  } else {
    Destroy(node);
  }
}

}  // namespace cinn_ir::detail
