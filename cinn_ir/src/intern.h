// The nodes that exist only once: names, entities, and the expressions in their shapes.
//
// Most names have one variable or one buffer, and most buffers one tensor. So the first entity of
// such a `host` is found through the host's prefix, and only the others go in the table.
#pragma once

#include <cinn_ir/detail/header.h>
#include <cinn_ir/function_ref.h>

#include <atomic>
#include <cstdint>

namespace cinn_ir::detail {

/// Returns a reference to the node with this hash that `matches`, from `create` if there is none.
/// `create` runs under a lock, and must not intern or free anything.
const Header* FindOrIntern(std::uint64_t hash, const Header* host,
                           FunctionRef<bool(const Header*)> matches, FunctionRef<Header*()> create);

/// Takes a node whose last reference is gone out of the table, and ends its prefix.
void Unintern(const Header* node) noexcept;

/// No live node has a slot this high.
std::uint32_t SlotLimit();

// Immortal nodes can be found without a lock. Each of these gives a candidate, or null.

inline constexpr std::uintptr_t kImmortalTag = 1;

inline const Header* ImmortalGuest(const Header* host) {
  const std::uintptr_t guest = host->prefix().guest.load(std::memory_order_acquire);
  return (guest & kImmortalTag) != 0 ? reinterpret_cast<const Header*>(guest - kImmortalTag)
                                     : nullptr;
}

inline constexpr std::size_t kRecentImmortals = 1 << 13;
extern constinit std::atomic<const Header*> recent_immortals[kRecentImmortals];

inline const Header* RecentImmortal(std::uint64_t hash) {
  return recent_immortals[hash % kRecentImmortals].load(std::memory_order_acquire);
}

}  // namespace cinn_ir::detail
