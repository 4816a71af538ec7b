// What precedes each node's struct in memory.
#pragma once

#include <cinn_ir/kind.h>
#include <cinn_ir/type.h>

#include <atomic>
#include <cstdint>
#include <new>

namespace cinn_ir::detail {

struct Header;
struct DerivedName;

/// Precedes the Header of an interned node.
struct InternedPrefix {
  mutable std::atomic<DerivedName*> derived{nullptr};
  /// The address of one entity that has this name or views this buffer; see intern.h.
  mutable std::atomic<std::uintptr_t> guest{0};
  mutable std::uint32_t guests_in_table = 0;
  /// A small number, unique among live names and entities: scopes are arrays indexed by it.
  std::uint32_t slot = 0;
};

/// A subtree lighter than this is walked by plain recursion, with no memo and no stack check.
inline constexpr std::uint32_t kHeavy = 48;

struct Header {
  enum Flag : std::uint8_t {
    kImmortal = 1,  ///< Never freed, so never counted.
    kInterned = 2,  ///< The only live node with these fields.
    kHasNames = 4,  ///< An entity, a callee or a Constant occurs in the subtree.
    kOpen = 8,      ///< An entity whose own fields hold one of those.
    kOwnView = 16,  ///< The tensor that its buffer's definition implies. It shares that slot.
  };

  mutable std::atomic<std::uint32_t> refs{1};
  Kind kind{};
  std::uint8_t flags = 0;
  Type type;
  /// About the number of inner nodes in the subtree read as a tree. It saturates.
  std::uint32_t weight = 0;
  /// Covers every field.
  std::uint64_t hash = 0;
  /// Leaves out all that any option can ignore, so programs that differ in it are never equal.
  std::uint64_t blind_hash = 0;

  bool Has(Flag flag) const { return (flags & flag) != 0; }
  bool heavy() const { return weight >= kHeavy; }
  /// False if only one parent or handle can lead here.
  bool shared() const { return refs.load(std::memory_order_relaxed) > 1 || Has(kImmortal); }

  template <class T>
  const T& Payload() const {
    return *std::launder(reinterpret_cast<const T*>(this + 1));
  }
  const InternedPrefix& prefix() const { return reinterpret_cast<const InternedPrefix*>(this)[-1]; }
  std::uint32_t slot() const { return prefix().slot; }
};

/// The header of a struct that lives in a node.
template <class T>
const Header* HeaderOf(const T& payload) {
  return reinterpret_cast<const Header*>(&payload) - 1;
}

/// Drops one reference to a mortal node.
void Release(const Header* node) noexcept;

}  // namespace cinn_ir::detail
