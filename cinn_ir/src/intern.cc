#include "intern.h"

#include <cinn_ir/expr.h>
#include <cinn_ir/name.h>

#include <atomic>
#include <boost/unordered/unordered_flat_set.hpp>
#include <memory>
#include <mutex>
#include <vector>

namespace cinn_ir::detail {
namespace {

// The first small nodes are never freed, so that copying `i` costs no atomic operation and threads
// do not contend for it. The cap keeps a process that sees ever new names flat in memory.
constexpr std::uint32_t kMostImmortals = 1 << 17;
constexpr int kShardBits = 5;

struct Probe {
  std::uint64_t hash;
  FunctionRef<bool(const Header*)> matches;
};

/// Fails on a node that is being freed.
bool TryRetain(const Header* node) {
  if (node->Has(Header::kImmortal)) return true;
  std::uint32_t refs = node->refs.load(std::memory_order_relaxed);
  while (refs != 0 &&
         !node->refs.compare_exchange_weak(refs, refs + 1, std::memory_order_relaxed)) {
  }
  return refs != 0;
}

struct NodeHash {
  using is_transparent = void;
  using is_avalanching = void;
  std::size_t operator()(const Header* node) const { return node->hash; }
  std::size_t operator()(const Probe& probe) const { return probe.hash; }
};

struct NodeMatch {
  using is_transparent = void;
  bool operator()(const Header* a, const Header* b) const { return a == b; }
  bool operator()(const Probe& probe, const Header* node) const {
    return node->hash == probe.hash && probe.matches(node) && TryRetain(node);
  }
};

constinit std::atomic<std::uint32_t> slot_limit{0};
constinit std::atomic<std::uint32_t> immortals{0};

struct alignas(64) Shard {
  std::uint32_t TakeSlot() {
    constexpr std::uint32_t kBatch = 16;
    if (free_slots.empty()) {
      // Room is made now, because giving a slot back must not throw.
      slots += kBatch;
      if (free_slots.capacity() < slots) free_slots.reserve(std::size_t{2} * slots);
      const std::uint32_t first = slot_limit.fetch_add(kBatch, std::memory_order_relaxed);
      for (std::uint32_t i = kBatch; i-- > 0;) free_slots.push_back(first + i);
    }
    const std::uint32_t slot = free_slots.back();
    free_slots.pop_back();
    return slot;
  }

  std::mutex mutex;
  boost::unordered_flat_set<const Header*, NodeHash, NodeMatch> nodes;
  std::vector<std::uint32_t> free_slots;
  std::size_t slots = 0;
};

/// An entity is in its host's shard, whose lock also guards the host's guests.
Shard& ShardOf(std::uint64_t hash, const Header* host) {
  static auto* const kShards = new Shard[1 << kShardBits];
  return kShards[((host != nullptr ? host->hash : hash) >> 16) & ((1 << kShardBits) - 1)];
}

const Header* HostOf(const Header* node) {
  if (node->kind == Kind::kVar) return node->Payload<VarNode>().name.header();
  if (node->kind == Kind::kBuffer) return node->Payload<BufferNode>().name.header();
  return node->kind == Kind::kTensor ? node->Payload<TensorNode>().buffer.header() : nullptr;
}

/// Defining a buffer defines its own view, and defining a function the untyped variable of its
/// name, which is how a dump passes a kernel to a launcher.
bool SharesSlot(const Header* node) {
  return node->Has(Header::kOwnView) || (node->kind == Kind::kVar && node->type == kUnknownType);
}

const Header* GuestOf(const Header* host) {
  if (host == nullptr) return nullptr;
  return reinterpret_cast<const Header*>(host->prefix().guest.load(std::memory_order_relaxed) &
                                         ~kImmortalTag);
}

const Header* AddGuest(Shard& shard, const Header* host, Header* node) {
  constexpr std::uint32_t kHeaviestImmortal = 8;
  node->flags |= Header::kInterned;
  if (node->weight < kHeaviestImmortal &&
      immortals.load(std::memory_order_relaxed) < kMostImmortals) {
    immortals.fetch_add(1, std::memory_order_relaxed);
    node->flags |= Header::kImmortal;
  }
  auto* prefix = new (reinterpret_cast<InternedPrefix*>(node) - 1) InternedPrefix;
  prefix->slot = SharesSlot(node) ? host->slot() : shard.TakeSlot();
  if (host != nullptr && GuestOf(host) == nullptr) {
    const std::uintptr_t tag = node->Has(Header::kImmortal) ? kImmortalTag : 0;
    host->prefix().guest.store(reinterpret_cast<std::uintptr_t>(node) | tag,
                               std::memory_order_release);
  } else {
    shard.nodes.insert(node);
    if (host != nullptr) ++host->prefix().guests_in_table;
  }
  return node;
}

}  // namespace

constinit std::atomic<const Header*> recent_immortals[kRecentImmortals];

const Header* FindOrIntern(std::uint64_t hash, const Header* host,
                           FunctionRef<bool(const Header*)> matches,
                           FunctionRef<Header*()> create) {
  Shard& shard = ShardOf(hash, host);
  const Probe probe{hash, matches};
  const std::lock_guard lock(shard.mutex);
  if (const Header* guest = GuestOf(host); guest != nullptr && NodeMatch()(probe, guest))
    return guest;
  if (host == nullptr || host->prefix().guests_in_table > 0) {
    if (const auto found = shard.nodes.find(probe); found != shard.nodes.end()) {
      if ((*found)->Has(Header::kImmortal))
        recent_immortals[hash % kRecentImmortals].store(*found, std::memory_order_release);
      return *found;
    }
  }
  return AddGuest(shard, host, create());
}

void Unintern(const Header* node) noexcept {
  {
    const Header* host = HostOf(node);
    Shard& shard = ShardOf(node->hash, host);
    const std::lock_guard lock(shard.mutex);
    if (GuestOf(host) == node) {
      host->prefix().guest.store(0, std::memory_order_relaxed);
    } else {
      shard.nodes.erase(node);
      if (host != nullptr) --host->prefix().guests_in_table;
    }
    if (!SharesSlot(node)) shard.free_slots.push_back(node->slot());
  }
  for (DerivedName* next = node->prefix().derived.load(std::memory_order_acquire);
       next != nullptr;) {
    const std::unique_ptr<DerivedName> entry(next);
    next = entry->next;
  }
}

std::uint32_t SlotLimit() { return slot_limit.load(std::memory_order_relaxed); }

}  // namespace cinn_ir::detail
